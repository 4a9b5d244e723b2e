package dev.observer.internal.config;

import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.support.ConfigurationException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code observer.replicas}, checked.
 *
 * @param sourceId what this source's rows hold in {@code sourceColumn}; both are empty where it has the tables to itself
 * @param skipTriggers whether the target's triggers are kept from firing
 * @param flywayTable the history table whose versions must agree, or empty
 */
public record ReplicaSpec(
        String name,
        String url,
        @Nullable String username,
        @Nullable String password,
        TableFilter tables,
        List<ColumnPattern> excludedColumns,
        String sourceId,
        String sourceColumn,
        boolean overwrite,
        boolean skipTriggers,
        String flywayTable) {
    /** How the names of replicas' consumers start. */
    public static final String CONSUMER = "replica.";

    public ReplicaSpec {
        String property = "observer.replicas." + name;
        if (url.isBlank()) {
            throw new ConfigurationException(
                    property + ".url is not set.", "Set it to the JDBC URL of a SQLite or PostgreSQL database.");
        }
        if (tables.included().isEmpty()) {
            throw new ConfigurationException(
                    property + ".tables is not set.", "List the tables to push, by name or pattern.");
        }
        if (skipTriggers && url.startsWith("jdbc:sqlite:")) {
            throw new ConfigurationException(
                    property + ".target-triggers is skip, but SQLite has no way to skip triggers.",
                    "Remove the property, and drop the target's triggers that change replicated columns.");
        }
        if (sourceId.isEmpty() != sourceColumn.isEmpty()) {
            throw new ConfigurationException(
                    property + " has only one of source-id and source-column.",
                    "Set both where several sources push into one table, and otherwise neither.");
        }
    }

    public String property(String key) {
        return "observer.replicas." + name + "." + key;
    }

    public ConsumerSpec consumer() {
        return new ConsumerSpec(CONSUMER + name, List.of(tables), true);
    }

    // The URL may hold a password too.
    @Override
    public String toString() {
        return CONSUMER + name;
    }
}
