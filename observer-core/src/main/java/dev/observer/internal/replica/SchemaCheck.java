package dev.observer.internal.replica;

import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.dialect.ReplicaDialect;
import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.durable.RestartOrPause;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Decides whether the target fits the source, and pauses the replica with the reason where it does not. */
final class SchemaCheck {
    private final ReplicaSpec spec;
    private final Source source;
    private final Target target;

    SchemaCheck(ReplicaSpec spec, Source source, Target target) {
        this.spec = spec;
        this.source = source;
        this.target = target;
    }

    /**
     * How the two schemas fit at one moment.
     *
     * @param writers parents before their children
     * @param fingerprint of the target's schema
     */
    record Fit(List<Layout> layouts, List<TableWriter> writers, String fingerprint) {
        List<TableName> targetTables() {
            return writers.stream().map(TableWriter::name).toList();
        }
    }

    static void requireKeys(ReplicaSpec spec, List<Layout> layouts) {
        List<TableName> keyless = layouts.stream()
                .filter(layout -> layout.key().isEmpty())
                .map(Layout::table)
                .toList();
        if (!keyless.isEmpty()) {
            throw RestartOrPause.pause("the tables " + keyless
                    + " have no primary key, or one with an excluded column. Give each one, or list them in "
                    + spec.property("exclude-tables") + ".");
        }
    }

    Fit fit(List<Layout> layouts) throws SQLException {
        ReplicaDialect dialect = target.dialect();
        if (source.location().equals(dialect.location(target.connection()))) {
            throw RestartOrPause.pause(spec.property("url")
                    + " leads to the source itself, which would be a cycle. Name another database.");
        }
        target.forgetStatements();
        Map<TableName, Layout> found = new LinkedHashMap<>();
        List<TableName> missing = new ArrayList<>();
        for (Layout layout : layouts) {
            TableName wanted = layout.table().schema().equals(source.defaultSchema())
                    ? new TableName(target.defaultSchema(), layout.table().table())
                    : layout.table();
            TableName name = dialect.find(target.connection(), wanted).orElse(null);
            if (name == null || found.put(name, layout) != null) {
                missing.add(wanted);
            }
        }
        if (!missing.isEmpty()) {
            requireSameVersion();
            throw RestartOrPause.pause("the target lacks the tables " + missing
                    + ". Migrate the target, or list them in " + spec.property("exclude-tables") + ".");
        }
        // Before the tables are described, so that DDL in between is noticed when it is taken again.
        String fingerprint = fingerprint(List.copyOf(found.keySet()));
        List<TargetTable.Reference> references = dialect.references(target.connection());
        Map<TableName, TableWriter> writers = new LinkedHashMap<>();
        for (Map.Entry<TableName, Layout> table : found.entrySet()) {
            writers.put(
                    table.getKey(),
                    new TableWriter(
                            target,
                            new Mapping(
                                    spec,
                                    table.getValue(),
                                    dialect.describe(target.connection(), table.getKey()),
                                    dialect,
                                    source.rows()),
                            references));
        }
        List<TableWriter> ordered = new ArrayList<>();
        found.keySet().forEach(table -> addParentsFirst(table, writers, ordered));
        return new Fit(layouts, ordered, fingerprint);
    }

    private static void addParentsFirst(TableName table, Map<TableName, TableWriter> left, List<TableWriter> ordered) {
        TableWriter writer = left.remove(table);
        if (writer != null) {
            writer.parents().forEach(parent -> addParentsFirst(parent, left, ordered));
            ordered.add(writer);
        }
    }

    /** Whether the target is still as it was found. */
    boolean holds(Fit fit) throws SQLException {
        return fingerprint(fit.targetTables()).equals(fit.fingerprint());
    }

    // With the version, since a migration can change the target's rows without changing its tables.
    private String fingerprint(List<TableName> tables) throws SQLException {
        return requireSameVersion() + "/" + target.dialect().fingerprint(target.connection(), tables);
    }

    private String requireSameVersion() throws SQLException {
        String theirs = FlywayVersions.of(
                target.connection(), target.dialect(), new TableName(target.defaultSchema(), spec.flywayTable()));
        String ours = theirs.isEmpty()
                ? ""
                : source.read((connection, dialect) -> FlywayVersions.of(
                        connection, dialect, new TableName(source.defaultSchema(), spec.flywayTable())));
        if (!ours.isEmpty() && !ours.equals(theirs)) {
            throw RestartOrPause.pause("the source's Flyway version is " + ours + " and the target's is " + theirs
                    + ". Migrate the one that is behind, or set " + spec.property("check-flyway-version")
                    + " to false.");
        }
        return theirs;
    }
}
