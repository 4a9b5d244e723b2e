package dev.observer.internal.postgres.logical;

import dev.observer.internal.config.Settings;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.state.Instance;
import dev.observer.internal.support.ConfigurationException;
import java.sql.SQLException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Keeps this instance's claim on logical capture alive, and has the database take the steps of switching that are due. */
final class ModeSwitch {

    private final Settings settings;
    private final String claimant;
    private volatile @Nullable SlotStatus last;
    private volatile long failedToken;

    ModeSwitch(Settings settings) {
        this.settings = settings;
        this.claimant = settings.postgres().isLogical() ? Instance.name() + " " + UUID.randomUUID() : "";
    }

    SlotStatus steer(Queries queries) throws SQLException {
        SlotStatus now = step(queries);
        if (settings.postgres().isLogical() && !now.hasPublications()) {
            createPublications(queries);
            now = step(queries);
        }
        last = now;
        return now;
    }

    private SlotStatus step(Queries queries) throws SQLException {
        return Queries.first(queries.write(
                "SELECT * FROM @schema@.steer_relay(?, ?, ?)",
                SlotStatus::read,
                claimant,
                settings.mayInstall(),
                failedToken));
    }

    /** Refuses if the publications, which are missing, cannot be made. It changes nothing. */
    void requirePublishable(Queries queries) throws SQLException {
        if (!settings.mayInstall()) {
            throw needsPublications(queries, "observer.postgres.install is \"validate\".", null);
        }
        if (!missingGrant(queries).isEmpty()) {
            throw needsPublications(queries, "Observer may not create them.", null);
        }
    }

    private void createPublications(Queries queries) throws SQLException {
        requirePublishable(queries);
        try {
            queries.write("SELECT @schema@.create_publications()");
        } catch (SQLException failure) {
            if (!Queries.isState(failure, "42501")) {
                throw failure;
            }
            throw needsPublications(
                    queries, "Observer may not create them: " + Prerequisites.firstLine(failure), failure);
        }
    }

    private static String missingGrant(Queries queries) throws SQLException {
        return queries.one("""
                SELECT CASE WHEN has_database_privilege(proowner, current_database(), 'CREATE') THEN ''
                    ELSE format('GRANT CREATE ON DATABASE %I TO %s;', current_database(), proowner::regrole) || chr(10) END
                FROM pg_proc WHERE pronamespace = '@schema@'::regnamespace AND proname = 'create_publications'""", row -> row.getString(1));
    }

    private ConfigurationException needsPublications(Queries queries, String cause, @Nullable SQLException failure)
            throws SQLException {
        return new ConfigurationException(
                Prerequisites.SETTING + ", but its publications are missing, and " + cause,
                "Have a DBA run this SQL:\n\n" + missingGrant(queries) + "SELECT " + SqlText.quote(settings.prefix())
                        + ".create_publications();\n",
                failure);
    }

    /** The server cannot go on with the stream of this term, so the slot counts as lost. */
    void slotFailed(long token) {
        failedToken = token;
    }

    /** Null before the first look. */
    @Nullable
    SlotStatus last() {
        return last;
    }

    boolean withdraw(Queries queries) throws SQLException {
        queries.write("SET LOCAL lock_timeout = 500; SELECT @schema@.drop_relay_claim(?)", claimant);
        return true;
    }
}
