package dev.observer.autoconfigure;

import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * One entry of {@code observer.replicas}.
 *
 * @param url JDBC URL of the target, a SQLite or PostgreSQL database.
 * @param username Login on the target.
 * @param password Password on the target.
 * @param tables Tables to push, by name or pattern.
 * @param excludeTables Tables not to push.
 * @param excludeColumns Columns that the target never gets, as table.column.
 * @param sourceId Value of the source column in this source's rows, where several sources push into one table.
 * @param sourceColumn Column of the target's tables that tells the sources apart.
 * @param overwrite Whether rows that were in the target before the first copy may be replaced and deleted.
 * @param targetTriggers Whether the target's own triggers fire for the replica's writes. Only PostgreSQL can skip them.
 * @param checkFlywayVersion Whether to pause while the two databases' Flyway versions differ.
 * @param flywayTable Flyway's history table, in the default schema of both databases.
 */
record ReplicaProperties(
        @DefaultValue("") String url,
        @Nullable String username,
        @Nullable String password,
        @DefaultValue List<String> tables,
        @DefaultValue List<String> excludeTables,
        @DefaultValue List<String> excludeColumns,
        @DefaultValue("") String sourceId,
        @DefaultValue("") String sourceColumn,
        boolean overwrite,
        @DefaultValue("fire") TargetTriggers targetTriggers,
        @DefaultValue("true") boolean checkFlywayVersion,
        @DefaultValue("flyway_schema_history") String flywayTable) {
    enum TargetTriggers {
        FIRE,
        SKIP
    }

    ReplicaSpec toSpec(String name) {
        String property = "observer.replicas." + name;
        return new ReplicaSpec(
                name,
                url,
                username,
                password,
                new TableFilter(
                        TablePattern.parseAll(property + ".tables", tables),
                        TablePattern.parseAll(property + ".exclude-tables", excludeTables)),
                ColumnPattern.parseAll(property + ".exclude-columns", excludeColumns),
                sourceId,
                sourceColumn,
                overwrite,
                targetTriggers == TargetTriggers.SKIP,
                checkFlywayVersion ? flywayTable : "");
    }
}
