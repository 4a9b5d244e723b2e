package dev.observer.internal.replica;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.dialect.ReplicaDialect;
import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.dialect.WriteCounter;
import dev.observer.internal.durable.RestartOrPause;
import dev.observer.internal.replica.connection.FlywayVersions;
import dev.observer.internal.replica.connection.Source;
import dev.observer.internal.replica.connection.Target;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.util.DigestUtils;

/** Decides whether the target fits the source, and pauses the replica with the reason where it does not. */
final class SchemaCheck {
    private final ReplicaSpec spec;
    private final Source source;
    private final Target target;
    private final String prefix;

    SchemaCheck(ReplicaSpec spec, Source source, Target target, String prefix) {
        this.spec = spec;
        this.source = source;
        this.target = target;
        this.prefix = prefix;
    }

    /**
     * The target's schema at one moment.
     *
     * @param version Flyway's, since a migration can change the target's rows without changing its tables
     * @param tables changes with the tables' columns
     * @param details changes with whatever else decides how they are written
     */
    record Fingerprint(String version, String tables, String details) {}

    /**
     * How the two schemas fit at one moment.
     *
     * @param writers parents before their children
     * @param counter has tables to count only if there are triggers
     * @param withTextOfBytes the source's tables whose bytes are copied as text. That is part of their shapes, so that a
     *     target which holds the bytes is resynced
     */
    record SchemaMatch(
            List<Layout> layouts,
            List<TableWriter> writers,
            TargetTriggers triggers,
            WriteCounter counter,
            Fingerprint fingerprint,
            Set<TableName> withTextOfBytes) {
        List<TableName> targetTables() {
            return writers.stream().map(TableWriter::name).toList();
        }

        Set<TableName> sourceTables() {
            return writers.stream().map(TableWriter::source).collect(toSet());
        }

        /** The foreign keys by which the replica's tables refer to this one. */
        Map<TargetTable.Reference, TableWriter> children(TableWriter parent) {
            Map<TargetTable.Reference, TableWriter> children = new LinkedHashMap<>();
            parent.children()
                    .forEach(reference -> writers.stream()
                            .filter(writer -> writer.name().equals(reference.child()))
                            .forEach(child -> children.put(reference, child)));
            return children;
        }
    }

    /** Stands for both schemas and the replica's settings. The cursor holds it, so every release must spell it alike. */
    String shape(SchemaMatch fit) {
        List<String> tables =
                fit.layouts().stream().map(layout -> text(fit, layout)).sorted().toList();
        return digest(fit.fingerprint().version() + "/" + fit.fingerprint().tables(), tables);
    }

    /** The same for one table. */
    String shape(SchemaMatch fit, TableWriter writer) {
        Mapping mapping = writer.mapping();
        return digest(
                fit.fingerprint().version() + "/" + mapping.table().version(), List.of(text(fit, mapping.layout())));
    }

    private static String text(SchemaMatch fit, Layout layout) {
        return layout.table() + " " + layout.columns() + " " + layout.key()
                + (fit.withTextOfBytes().contains(layout.table()) ? " text" : "");
    }

    private String digest(String targets, List<String> sources) {
        return DigestUtils.md5DigestAsHex(List.of(targets, sources, spec.sourceId(), spec.sourceColumn())
                .toString()
                .getBytes(UTF_8));
    }

    SchemaMatch fit(List<Layout> layouts) throws SQLException {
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
        List<TableName> names = List.copyOf(found.keySet());
        Fingerprint fingerprint = fingerprint(names);
        // Foreign keys are triggers too.
        List<TargetTable.Reference> references =
                spec.skipTriggers() ? List.of() : dialect.references(target.connection(), names);
        Map<TableName, TableWriter> writers = new LinkedHashMap<>();
        Map<TableWriter, List<TargetTable.Trigger>> triggers = new LinkedHashMap<>();
        for (Map.Entry<TableName, Layout> table : found.entrySet()) {
            TableWriter writer =
                    writer(table.getValue(), dialect.describe(target.connection(), table.getKey()), references);
            writers.put(table.getKey(), writer);
            triggers.put(writer, dialect.triggers(target.connection(), table.getKey(), prefix, spec.skipTriggers()));
        }
        List<TableWriter> ordered = new ArrayList<>();
        names.forEach(table -> addParentsFirst(table, writers, ordered));
        TargetTriggers theirs = new TargetTriggers(spec, triggers);
        return new SchemaMatch(
                layouts,
                ordered,
                theirs,
                countWrites(theirs.exist() ? ordered : List.of()),
                fingerprint,
                source.read((connection, sourceDialect) -> sourceDialect.tablesWithTextOfBytes(
                        connection, layouts.stream().map(Layout::table).toList())));
    }

    private WriteCounter countWrites(List<TableWriter> writers) throws SQLException {
        return target.dialect()
                .countWrites(
                        target.connection(),
                        writers.stream().map(TableWriter::mapping).collect(toMap(Mapping::table, Mapping::fields)));
    }

    /** Pauses while the log lacks a column that the target has and this instance does not exclude. It would go stale. */
    void requireLogged(SchemaMatch fit, Selection own) throws SQLException {
        Map<TableName, List<String>> excluded = source.storage().snapshots().excludedByOthers(own);
        Naming naming = source.storage().log().naming();
        for (TableWriter writer : fit.writers()) {
            List<String> stale = excluded.getOrDefault(writer.source(), List.of()).stream()
                    .filter(writer.mapping()::couldWrite)
                    .filter(column ->
                            own.hidden().stream().noneMatch(hidden -> hidden.matches(writer.source(), column, naming)))
                    .toList();
            if (!stale.isEmpty()) {
                throw RestartOrPause.pause("the log lacks the columns " + stale + " of table " + writer.source()
                        + ", because another instance or an earlier one has them in observer.exclude-columns."
                        + " That lasts until observer.log.retention after it has stopped, and while a durable consumer"
                        + " is left that it was the last to declare. To go on without them, list them in "
                        + spec.property("exclude-columns") + ".");
            }
        }
    }

    private TableWriter writer(Layout layout, TargetTable table, List<TargetTable.Reference> references) {
        TableWriter writer =
                new TableWriter(target, new Mapping(spec, layout, table, target.dialect(), source), references);
        if (writer.mapping().isKeyless() && writer.isReferenced()) {
            throw RestartOrPause.pause("table " + layout.table()
                    + " has no key, so its rows are updated by deleting them, but a foreign key of the target refers to it."
                    + " Give it a primary key, or list it in " + spec.property("exclude-tables") + ".");
        }
        return writer;
    }

    private static void addParentsFirst(TableName table, Map<TableName, TableWriter> left, List<TableWriter> ordered) {
        TableWriter writer = left.remove(table);
        if (writer != null) {
            writer.parents().forEach(parent -> addParentsFirst(parent.parent(), left, ordered));
            ordered.add(writer);
        }
    }

    /** Whether the target is still as it was found. */
    boolean holds(SchemaMatch fit) throws SQLException {
        return fingerprint(fit.targetTables()).equals(fit.fingerprint());
    }

    private Fingerprint fingerprint(List<TableName> tables) throws SQLException {
        return new Fingerprint(
                requireSameVersion(),
                target.dialect().fingerprint(target.connection(), tables),
                target.dialect().detailsFingerprint(target.connection(), tables));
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
