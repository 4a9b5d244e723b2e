package dev.observer.internal.mysql.stream;

import static java.util.Objects.requireNonNull;

import dev.observer.Operation;
import dev.observer.SchemaChange;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.mysql.cascade.ChildTables;
import dev.observer.internal.mysql.catalog.Alteration;
import dev.observer.internal.mysql.catalog.Cascade;
import dev.observer.internal.mysql.catalog.CatalogTable;
import dev.observer.internal.mysql.catalog.DdlParser;
import dev.observer.internal.mysql.catalog.TableDefinition;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies one logged statement to the known tables, and says what it did to the observed ones. */
final class SchemaFollower implements DdlParser.Effects {

    private static final String UNLOGGED_ROWS =
            "a statement has added or removed rows that the binary log does not list";

    private static final String MISREAD =
            "a cascade was looked up by a name that DDL had given another meaning by then";

    private final KnownTables known;
    private final DecodedQueue output;
    private final ChildTables children;
    private final Instant at;

    SchemaFollower(KnownTables known, DecodedQueue output, ChildTables children, Instant at) {
        this.children = children;
        this.known = known;
        this.output = output;
        this.at = at;
    }

    /** Brings a table's shape in line with the columns that its rows have. They differ only after DDL that was not understood. */
    TableDefinition found(TableName table, List<String> columns) throws SQLException {
        TableDefinition before = known.get(table);
        if (before == null) {
            TableDefinition after =
                    known.putNamed(table, TableDefinition.of(columns).withCascades(known.cascadesOf(table)), true);
            tell(SchemaChange.Kind.CREATED, table, table, TableDefinition.EMPTY, after, true);
            return after;
        }
        if (before.columns().equals(columns) || before.versioned()) {
            return before;
        }
        TableDefinition after = known.put(table, before.foundWith(columns));
        if (!before.hasColumns(columns)) {
            tell(SchemaChange.Kind.ALTERED, table, table, before, after, true);
        }
        return after;
    }

    @Override
    public void createSchema(String name) throws SQLException {
        known.created(known.spelt(new TableName(name, "")).schema());
    }

    @Override
    public void dropSchema(String name) {
        TableName schema = known.spelt(new TableName(name, ""));
        known.tablesOf(schema.schema()).forEach(this::drop);
        known.remove(schema);
    }

    @Override
    public void create(TableName written, DdlParser.Definition definition) throws SQLException {
        TableName table = known.spelt(written);
        if (!known.follows(table.schema()) || (definition.ifAbsent() && known.get(table) != null)) {
            return;
        }
        TableName like = definition.like();
        TableDefinition model = like == null ? definition.shape() : known.get(known.spelt(like));
        // A copy of a table is often made to take its place, so it keeps the original's secrets.
        TableDefinition shape = model == null || definition.selects() ? fromCatalog(table) : model;
        TableDefinition after = known.putNamed(
                table,
                shape.withCascades(
                        definition.hasForeignKeys() ? known.cascadesOf(table, definition.cascades()) : List.of()),
                true);
        children.created(table, !definition.selects());
        tell(SchemaChange.Kind.CREATED, table, table, TableDefinition.EMPTY, after, definition.selects());
        if (definition.selects()) {
            gap(List.of(table), UNLOGGED_ROWS);
        }
    }

    private TableDefinition fromCatalog(TableName table) throws SQLException {
        return known.describe(table)
                .map(found -> TableDefinition.of(found.columnNames()).withVersioning(found.isVersioned()))
                .orElse(TableDefinition.EMPTY);
    }

    @Override
    public void drop(TableName written) {
        TableName table = known.spelt(written);
        TableDefinition before = known.remove(table);
        children.created(table, false);
        if (before != null) {
            tell(SchemaChange.Kind.DROPPED, table, table, before, TableDefinition.EMPTY, true);
        }
    }

    @Override
    public void rename(TableName writtenFrom, TableName writtenTo) throws SQLException {
        TableName from = known.spelt(writtenFrom);
        TableName to = known.spelt(writtenTo);
        TableDefinition before = known.get(from);
        if (children.renamed(from, to, at.getEpochSecond())) {
            misread(to);
        }
        known.repoint(from, to, UnaryOperator.identity());
        if (from.schema().equals(to.schema())) {
            if (before != null) {
                TableDefinition after = known.putNamed(to, requireNonNull(known.remove(from)), false);
                tell(SchemaChange.Kind.RENAMED, from, to, before, after, false);
            }
            return;
        }
        drop(from);
        TableDefinition moved =
                !known.follows(to.schema()) ? TableDefinition.EMPTY : before != null ? before : fromCatalog(to);
        if (!moved.columns().isEmpty()) {
            tell(
                    SchemaChange.Kind.CREATED,
                    to,
                    to,
                    TableDefinition.EMPTY,
                    known.putNamed(to, moved.withCascades(known.cascadesOf(to)), false),
                    true);
            gap(List.of(to), UNLOGGED_ROWS);
        }
    }

    @Override
    public void truncate(TableName written) throws SQLException {
        TableName table = known.spelt(written);
        TableDefinition shape = known.get(table);
        children.truncated(table);
        if (shape != null && known.claims().observes(table)) {
            Layout layout = Layout.of(
                    table,
                    known.visible(shape),
                    known.describe(table).map(CatalogTable::key).orElse(List.of()),
                    !known.claims().wantsValuesOf(table));
            output.add(
                    ordinal -> new Entry.Change(ordinal, at, layout, Operation.TRUNCATE, null, null, null, Map.of()),
                    0);
        }
    }

    @Override
    public void alter(TableName written, Alteration alteration) throws SQLException {
        TableName table = known.spelt(written);
        TableName renamed = known.spelt(alteration.renamed());
        TableDefinition before = known.get(table);
        if (before != null) {
            TableDefinition after =
                    known.put(table, alteration.apply(before).withCascades(cascadesAfter(alteration, before, renamed)));
            if (children.altered(table, alteration, before, after, at.getEpochSecond())) {
                misread(table);
            }
            boolean reread = alteration.requiresReread(before);
            if (reread || !after.columns().equals(before.columns())) {
                tell(SchemaChange.Kind.ALTERED, table, table, before, after, reread, alteration);
            }
        }
        known.repoint(table, table, alteration::newName);
        gap(
                alteration.rewritten().stream()
                        .map(known::spelt)
                        .filter(name -> known.isFollowed(name.schema()))
                        .toList(),
                UNLOGGED_ROWS);
        if (!renamed.equals(table)) {
            rename(table, renamed);
        }
    }

    /** The catalog may be ahead, so what the statement itself adds and drops counts. */
    private List<Cascade> cascadesAfter(Alteration alteration, TableDefinition before, TableName table)
            throws SQLException {
        List<Cascade> cascades = new ArrayList<>(before.cascades());
        cascades.removeIf(key -> alteration.droppedKeys().contains(key.name()));
        if (before.cascades().size() - cascades.size()
                        < alteration.droppedKeys().size()
                && !cascades.isEmpty()) {
            // It may drop one whose name is not known. What the catalog lacks by now may also have gone only later.
            List<Cascade> present = known.cascadesOf(table);
            for (Cascade key : List.copyOf(cascades)) {
                if (present.stream().noneMatch(key::actsLike)) {
                    cascades.remove(key);
                    gap(known.reachedBy(key), "a foreign key that has been dropped since may have cascaded");
                }
            }
        }
        cascades.replaceAll(key -> key.withColumns(alteration::newName));
        if (alteration.addsForeignKeys()) {
            cascades.addAll(known.cascadesOf(table, alteration.addedCascades()));
        }
        return cascades;
    }

    private void misread(TableName table) {
        gap(
                Stream.concat(Stream.of(table), children.reach().below(table, true).stream())
                        .toList(),
                MISREAD);
    }

    private void gap(List<TableName> tables, String reason) {
        tables.forEach(children::forget);
        output.gap(tables.stream().filter(known.claims()::observes).toList(), reason);
    }

    private void tell(
            SchemaChange.Kind kind,
            TableName from,
            TableName to,
            TableDefinition before,
            TableDefinition after,
            boolean reread) {
        tell(kind, from, to, before, after, reread, null);
    }

    private void tell(
            SchemaChange.Kind kind,
            TableName from,
            TableName to,
            TableDefinition before,
            TableDefinition after,
            boolean reread,
            @Nullable Alteration alteration) {
        if (known.claims().observes(from) || known.claims().observes(to)) {
            output.add(
                    ordinal -> new Entry.Ddl(
                            ordinal,
                            at,
                            kind,
                            to,
                            from.equals(to) ? null : from.table(),
                            known.visible(before),
                            known.visible(after),
                            reread,
                            alteration == null ? null : alteration.renamedColumns(before),
                            alteration != null && alteration.keepsValues(before)),
                    0);
        }
    }
}
