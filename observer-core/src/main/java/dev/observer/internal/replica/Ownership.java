package dev.observer.internal.replica;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.dialect.ReplicaSourceDialect;
import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.durable.RestartOrPause;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.replica.connection.Source;
import dev.observer.internal.replica.connection.Target;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps, in the target, which replica pushes into which table; and refuses one that would destroy what is not its own. */
final class Ownership {
    private final ReplicaSpec spec;
    private final Source source;
    private final Target target;
    private final String prefix;
    private final TableName table;
    private final String identity;

    Ownership(ReplicaSpec spec, Source source, Target target, String prefix) throws SQLException {
        this.spec = spec;
        this.source = source;
        this.target = target;
        this.prefix = prefix;
        this.table = new TableName(target.defaultSchema(), prefix + "_replica_table");
        this.identity = source.storage().log().identity();
    }

    /**
     * A row.
     *
     * @param state the table's storage and then, after a space, its shape when it was last resynced. A release that knows
     *     no shapes leaves that out, as it should, whenever it resyncs.
     * @param upstream the identities of all databases that the table's rows come by way of
     */
    private record TableOwner(
            TableName table, String replica, String sourceId, String sourceColumn, String state, String upstream) {
        String storage() {
            return state.split(" ", 2)[0];
        }

        String shape() {
            return state.substring(storage().length()).strip();
        }
    }

    /** The shapes of this replica's tables in the target, where they are known. */
    Map<TableName, String> shapes() throws SQLException {
        return deeds(target.connection(), target.dialect(), table).stream()
                .filter(deed ->
                        deed.replica().equals(replica()) && !deed.shape().isEmpty())
                .collect(Collectors.toMap(TableOwner::table, TableOwner::shape));
    }

    /** The target's tables that have rows of this replica, which would keep them equal if the source still had them. */
    List<TableName> leftBehind(Collection<TableName> present, Selection selection) throws SQLException {
        List<TableName> left = new ArrayList<>();
        for (TableOwner deed : deeds(target.connection(), target.dialect(), table)) {
            TableName name = deed.table();
            TableName inSource = name.schema().equals(target.defaultSchema())
                    ? new TableName(source.defaultSchema(), name.table())
                    : name;
            if (deed.replica().equals(replica())
                    && !present.contains(name)
                    && selection.observes(inSource, source.storage().log().naming())
                    && hasOwnRows(deed)) {
                left.add(name);
            }
        }
        return left;
    }

    private boolean hasOwnRows(TableOwner deed) throws SQLException {
        if (target.dialect().find(target.connection(), deed.table()).isEmpty()) {
            return false;
        }
        String rows = "SELECT 1 FROM " + Target.quote(deed.table());
        if (deed.sourceColumn().isEmpty()) {
            return target.exists(rows, List.of());
        }
        Optional<TargetTable.Field> column =
                target.dialect().describe(target.connection(), deed.table()).fields().stream()
                        .filter(field -> field.name().equalsIgnoreCase(deed.sourceColumn()))
                        .findFirst();
        return column.isPresent()
                && target.exists(
                        rows + " WHERE CAST(" + column.get().quoted() + " AS TEXT) = ?", List.of(deed.sourceId()));
    }

    String replica() {
        return identity + "/" + spec.name();
    }

    /** False if it was there already. */
    boolean create() throws SQLException {
        if (target.dialect().find(target.connection(), table).isPresent()) {
            return false;
        }
        target.execute(
                List.of(
                        "CREATE TABLE IF NOT EXISTS " + Target.quote(table)
                                + " (schema_name TEXT NOT NULL, table_name TEXT NOT NULL, replica TEXT NOT NULL, source_id TEXT NOT NULL,"
                                + " source_column TEXT NOT NULL, storage TEXT NOT NULL, upstream TEXT NOT NULL, PRIMARY KEY (schema_name, table_name, replica))"));
        return true;
    }

    /** Refuses a cycle, and passes on what feeds the source, so that a replica further on can see one. */
    void requireNoCycle(List<TableWriter> writers) throws SQLException {
        Map<TableName, String> upstream = upstream(writers);
        for (TableOwner deed : deeds(target.connection(), target.dialect(), table)) {
            String now = upstream.get(deed.table());
            if (now != null && deed.replica().equals(replica()) && !now.equals(deed.upstream())) {
                write(
                        "UPDATE @ SET upstream = ? WHERE schema_name = ? AND table_name = ? AND replica = ?",
                        now,
                        deed.table().schema(),
                        deed.table().table(),
                        replica());
            }
        }
    }

    private Map<TableName, String> upstream(List<TableWriter> writers) throws SQLException {
        List<TableOwner> feeding = source.read((connection, dialect) ->
                deeds(connection, dialect, new TableName(source.defaultSchema(), table.table())));
        String theirs = feeding.isEmpty() ? "" : target.dialect().identity(target.connection(), prefix);
        Map<TableName, String> upstream = new HashMap<>();
        for (TableWriter writer : writers) {
            TableName name = writer.mapping().layout().table();
            Set<String> origins = feeding.stream()
                    .filter(deed -> deed.table().equals(name))
                    .flatMap(deed -> Arrays.stream(deed.upstream().split(" ")))
                    .collect(toCollection(TreeSet::new));
            if (origins.contains(theirs) || !origins.add(identity)) {
                throw RestartOrPause.pause("table " + name
                        + " is fed from this replica's target, so the replicas would form a cycle. Remove one. If the other is gone already, delete its rows from the source's table "
                        + table.table() + ".");
            }
            upstream.put(writer.name(), String.join(" ", origins));
        }
        return upstream;
    }

    /** In the open transaction, makes the tables this replica's, and records their shapes. */
    void acquire(List<TableWriter> writers, Function<TableWriter, String> shapes) throws SQLException {
        target.execute(target.dialect().lock(table));
        Map<TableName, String> upstream = upstream(writers);
        List<TableOwner> deeds = deeds(target.connection(), target.dialect(), table);
        List<TableOwner> renamed = new ArrayList<>();
        for (TableOwner deed : deeds) {
            if (deed.replica().equals(replica())
                    && target.dialect().find(target.connection(), deed.table()).isEmpty()) {
                renamed.add(deed);
                write(
                        "DELETE FROM @ WHERE schema_name = ? AND table_name = ? AND replica = ?",
                        deed.table().schema(),
                        deed.table().table(),
                        replica());
            } else if (deed.replica().equals(replica()) && !upstream.containsKey(deed.table())) {
                // It is no longer kept equal.
                write(
                        "UPDATE @ SET storage = ? WHERE schema_name = ? AND table_name = ? AND replica = ?",
                        deed.storage(),
                        deed.table().schema(),
                        deed.table().table(),
                        replica());
            }
        }
        for (TableWriter writer : writers) {
            String storage = writer.mapping().table().storage();
            List<TableOwner> held = Stream.concat(
                            deeds.stream().filter(deed -> deed.table().equals(writer.name())),
                            renamed.stream().filter(deed -> deed.storage().equals(storage)))
                    .toList();
            requireFree(writer, held);
            write(
                    "DELETE FROM @ WHERE schema_name = ? AND table_name = ? AND replica = ?",
                    writer.name().schema(),
                    writer.name().table(),
                    replica());
            write(
                    "INSERT INTO @ VALUES (?, ?, ?, ?, ?, ?, ?)",
                    writer.name().schema(),
                    writer.name().table(),
                    replica(),
                    spec.sourceId(),
                    spec.sourceColumn(),
                    storage + " " + shapes.apply(writer),
                    requireNonNull(upstream.get(writer.name())));
        }
    }

    private void requireFree(TableWriter writer, List<TableOwner> held) throws SQLException {
        boolean ours = false;
        for (TableOwner deed : held) {
            boolean sameColumn = deed.sourceColumn().equalsIgnoreCase(spec.sourceColumn());
            boolean sameRows = sameColumn && deed.sourceId().equals(spec.sourceId());
            if (deed.replica().equals(replica())) {
                ours |= sameRows;
            } else if (sameRows || !sameColumn) {
                throw RestartOrPause.pause("another source pushes into table " + writer.name()
                        + " of the target already, as replica \"" + deed.replica()
                        + "\". Give each source its own source-id and the same source-column."
                        + " If that source is gone, delete its rows from the target's table " + table.table() + ".");
            }
        }
        if (!ours && !spec.overwrite() && !writer.isEmpty()) {
            throw RestartOrPause.pause("table " + writer.name()
                    + " of the target has rows that this replica did not put there. Remove them, or set "
                    + spec.property("overwrite") + " to have them replaced.");
        }
    }

    private void write(String sql, Object... values) throws SQLException {
        new Fragment(sql.replace("@", Target.quote(table)), List.of(values)).update(target.connection());
    }

    private static List<TableOwner> deeds(Connection connection, ReplicaSourceDialect dialect, TableName table)
            throws SQLException {
        return dialect.find(connection, table).isEmpty()
                ? List.of()
                : Fragment.of(
                                "SELECT schema_name, table_name, replica, source_id, source_column, storage, upstream FROM ",
                                Target.quote(table))
                        .query(
                                connection,
                                row -> new TableOwner(
                                        new TableName(row.getString(1), row.getString(2)),
                                        row.getString(3),
                                        row.getString(4),
                                        row.getString(5),
                                        row.getString(6),
                                        row.getString(7)));
    }
}
