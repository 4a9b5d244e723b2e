package dev.observer.internal.config;

import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.ConfigurationException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * How changes are captured on PostgreSQL.
 *
 * @param url where the replication stream is opened, if not where the pool connects
 * @param username who opens it, if not the pool's user
 */
public record PostgresSettings(
        Mode capture,
        @Nullable String url,
        @Nullable String username,
        @Nullable String password,
        List<TablePattern> bulkTables,
        boolean allowUnboundedSlot) {

    public static final PostgresSettings DEFAULT =
            new PostgresSettings(Mode.TRIGGERS, null, null, null, List.of(), false);

    /** The values of {@code observer.postgres.capture}. */
    public enum Mode {
        /** Triggers write each change to the log. They need no server setting. */
        TRIGGERS,
        /** One instance reads a replication slot, which costs writers less. It needs wal_level=logical. */
        LOGICAL
    }

    // A placeholder with an empty default is how a setting is commonly left out.
    public PostgresSettings {
        url = StringUtils.hasText(url) ? url : null;
        username = StringUtils.hasText(username) ? username : null;
        password = StringUtils.hasLength(password) ? password : null;
        if (url != null && !url.startsWith("jdbc:postgresql:")) {
            throw new ConfigurationException(
                    "observer.postgres.replication.url is not a JDBC URL of PostgreSQL's.",
                    "Write it as jdbc:postgresql://host:5432/database, or remove it to use the pool's.");
        }
    }

    public boolean isLogical() {
        return capture == Mode.LOGICAL;
    }

    /** Logical capture has no use for them. */
    public List<TablePattern> packedTables() {
        return isLogical() ? List.of() : bulkTables;
    }

    /** The URL may hold a password too. */
    @Override
    public String toString() {
        return capture.name();
    }
}
