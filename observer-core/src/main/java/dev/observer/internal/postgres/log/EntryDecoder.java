package dev.observer.internal.postgres.log;

import static java.util.Objects.requireNonNull;

import dev.observer.Operation;
import dev.observer.SchemaChange;
import dev.observer.internal.dialect.Pairs;
import dev.observer.internal.entry.Contexts;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.value.RowDecoder;
import dev.observer.internal.postgres.value.RowTextParser;
import dev.observer.internal.postgres.value.StoredLayout;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Turns stored entries into those that one selection is told of. What cannot be understood becomes a gap. */
final class EntryDecoder {

    private static final Log LOG = LogFactory.getLog(EntryDecoder.class);
    private static final int MOST_CACHED = 4096;

    /** The server compares each entry with all of them. */
    private static final int MOST_SKIPPED = 256;

    private final Selection selection;
    private final Naming naming;
    private final Map<Long, StoredLayout> layouts = new HashMap<>();
    private final Set<Long> keysOnly = new HashSet<>();
    private final Map<Variant, Optional<RowDecoder>> decoders = new HashMap<>();
    /** By layout, the other shapes that its rows were written with. */
    private final Map<Long, Set<StoredLayout>> driftedShapes = new HashMap<>();

    private final Deque<Long> unwanted = new ArrayDeque<>();
    private @Nullable String lastContextText;
    private Map<String, String> lastContext = Map.of();
    private long drifted;

    private record Variant(
            long layout, @Nullable String shape, @Nullable String columnOrder) {}

    EntryDecoder(Selection selection, Naming naming) {
        this.selection = selection;
        this.naming = naming;
    }

    @SuppressWarnings("ReferenceEquality")
    boolean suits(Selection current, Naming currentNaming) {
        return selection == current && naming.equals(currentNaming) && layouts.size() + decoders.size() < MOST_CACHED;
    }

    /** How many entries it has met whose table no longer had its layout's shape. */
    long drifted() {
        return drifted;
    }

    /** Layouts that it has met, and of whose changes the selection is told nothing. */
    long[] unwanted() {
        return unwanted.stream().mapToLong(Long::longValue).toArray();
    }

    private void skip(long layout) {
        if (unwanted.size() == MOST_SKIPPED) {
            unwanted.removeFirst();
        }
        unwanted.add(layout);
    }

    List<Entry> decode(LogRow row, Queries queries) throws SQLException {
        drifted += row.shape() == null ? 0 : 1;
        try {
            return switch (row.kind()) {
                case "I" -> change(row, Operation.INSERT, queries);
                case "U" -> change(row, Operation.UPDATE, queries);
                case "D" -> change(row, Operation.DELETE, queries);
                case "T" -> change(row, Operation.TRUNCATE, queries);
                case "C" -> ddl(row, null, layout(row.layout(), queries));
                case "A" ->
                    ddl(
                            row,
                            layout(Long.parseLong(String.valueOf(row.oldText())), queries),
                            layout(row.layout(), queries));
                case "X" -> ddl(row, layout(row.layout(), queries), null);
                case LogRow.SKIPPED, LogRow.SKIPPED_UP_TO -> List.of();
                case "i", "u", "d" -> decodeAll(Packs.rows(row), queries);
                case "P" -> unpack(row, queries);
                case "G" -> gap(row, String.valueOf(row.newText()), queries);
                case "?" -> gap(row, "a log entry was too large or too damaged to be read", queries);
                default -> throw new IllegalArgumentException("an unknown kind");
            };
        } catch (IllegalArgumentException failure) {
            // Neither the entry nor the exception is logged, since both may hold row data.
            LOG.error("Could not understand entry " + row.seq() + " of transaction " + row.position() + " in the log.");
            return gap(row, "a log entry could not be understood", queries);
        }
    }

    private List<Entry> unpack(LogRow piece, Queries queries) throws SQLException {
        ByteBuffer body = piece.packed();
        Assert.isTrue(body != null, "a piece has no body");
        return decodeAll(PackedCodec.unpack(piece, requireNonNull(body)), queries);
    }

    private List<Entry> decodeAll(List<LogRow> rows, Queries queries) throws SQLException {
        List<Entry> entries = new ArrayList<>(rows.size());
        for (LogRow row : rows) {
            entries.addAll(decode(row, queries));
        }
        return entries;
    }

    /** The selection's tables that are captured. */
    List<TableName> observedTables(Queries queries) throws SQLException {
        return queries
                .query(
                        "SELECT DISTINCT shape[1], shape[2] FROM @schema@.layout WHERE retired_at IS NULL AND cardinality(shape) >= 2 ORDER BY 1, 2",
                        row -> new TableName(String.valueOf(row.getString(1)), String.valueOf(row.getString(2))))
                .stream()
                .filter(this::observes)
                .toList();
    }

    private List<Entry> change(LogRow row, Operation operation, Queries queries) throws SQLException {
        Variant variant = new Variant(row.layout(), row.shape(), row.columnOrder());
        Optional<RowDecoder> known = decoders.get(variant);
        if (known == null) {
            StoredLayout shape = shape(row, queries);
            if (row.shape() != null) {
                driftedShapes
                        .computeIfAbsent(row.layout(), id -> new HashSet<>())
                        .add(shape);
            }
            List<String> order = row.columnOrder() == null ? shape.names() : RowTextParser.strings(row.columnOrder());
            known = observes(shape.table())
                    ? Optional.of(new RowDecoder(shape, order, selection, naming))
                    : Optional.empty();
            decoders.put(variant, known);
        }
        if (known.isEmpty()) {
            // Another client has renamed the table, and may have renamed it back by the time that anyone looks.
            TableName watched = layout(row.layout(), queries).table();
            return observes(watched)
                    ? List.of(new Entry.Gap(
                            row.seq(), row.at(), List.of(watched), "it was written to under another name"))
                    : List.of();
        }
        RowDecoder decoder = known.get();
        if (operation != Operation.TRUNCATE && !decoder.layout().keysOnly() && keysOnly.contains(row.layout())) {
            return gap(row, "only its keys were logged, as observer.keys-only asked at the time", queries);
        }
        boolean update = operation == Operation.UPDATE;
        return List.of(new Entry.Change(
                row.seq(),
                row.at(),
                decoder.layout(),
                operation,
                update || operation == Operation.DELETE
                        ? values(decoder, row.oldText(), row, LogRow.Streamed::before)
                        : null,
                update || operation == Operation.INSERT
                        ? values(decoder, row.newText(), row, LogRow.Streamed::after)
                        : null,
                null,
                context(row.context())));
    }

    private Map<String, String> context(@Nullable String text) {
        if (!Objects.equals(text, lastContextText)) {
            lastContext = Contexts.shared(Pairs.decode(text));
        }
        // The rows of a piece share one text, which from here on is told by its identity.
        lastContextText = text;
        return lastContext;
    }

    private static @Nullable Object[] values(
            RowDecoder decoder,
            @Nullable String text,
            LogRow row,
            Function<LogRow.Streamed, @Nullable ByteBuffer> side) {
        ByteBuffer tuple = row.streamed() == null ? null : side.apply(row.streamed());
        return tuple == null ? decoder.decode(text) : decoder.decodeFields(Tuples.fields(tuple));
    }

    private List<Entry> ddl(LogRow row, @Nullable StoredLayout before, @Nullable StoredLayout after) {
        if (before == null || after == null) {
            return ddl(
                    row,
                    row.seq(),
                    before == null ? SchemaChange.Kind.CREATED : SchemaChange.Kind.DROPPED,
                    before,
                    after,
                    row.newText() != null);
        }
        if (!before.table().schema().equals(after.table().schema())) {
            // An event has one schema, so a move between two is told as two.
            return Stream.concat(
                            ddl(row, row.seq(), SchemaChange.Kind.DROPPED, before, null, true).stream(),
                            ddl(row, row.seq() + 1, SchemaChange.Kind.CREATED, null, after, true).stream())
                    .toList();
        }
        return ddl(
                row,
                row.seq(),
                before.table().equals(after.table()) ? SchemaChange.Kind.ALTERED : SchemaChange.Kind.RENAMED,
                before,
                after,
                row.newText() != null
                        || observes(before.table()) != observes(after.table())
                        || hidesSteps(row, before, after));
    }

    /** The entry says "layout" where the rows were not written anew, and only the two layouts differ. */
    private boolean onlyReshapes(LogRow ddl, StoredLayout before, StoredLayout after) {
        return "layout".equals(ddl.newText())
                && before.table().equals(after.table())
                && before.keepsValuesIn(after)
                && !hidesSteps(ddl, before, after);
    }

    /** Whether rows were written under names or types that the net effect of another client's DDL does not explain. */
    private boolean hidesSteps(LogRow ddl, StoredLayout before, StoredLayout after) {
        return driftedShapes.getOrDefault(Long.valueOf(String.valueOf(ddl.oldText())), Set.of()).stream()
                .anyMatch(shape -> !shape.table().equals(before.table())
                        || !after.columns().containsAll(shape.columns()));
    }

    private List<Entry> ddl(
            LogRow row,
            long ordinal,
            SchemaChange.Kind kind,
            @Nullable StoredLayout before,
            @Nullable StoredLayout after,
            boolean reread) {
        Entry entry = new Entry.Ddl(
                ordinal,
                row.at(),
                kind,
                requireNonNull(after != null ? after : before).table(),
                kind == SchemaChange.Kind.RENAMED
                        ? requireNonNull(before).table().table()
                        : null,
                names(before),
                names(after),
                reread,
                before == null || after == null ? null : before.renamedIn(after),
                before != null && after != null && onlyReshapes(row, before, after));
        return entry.tables().stream().anyMatch(this::observes) ? List.of(entry) : List.of();
    }

    private List<Entry> gap(LogRow row, String reason, Queries queries) throws SQLException {
        List<TableName> tables;
        try {
            tables = Stream.of(shape(row, queries).table())
                    .filter(this::observes)
                    .toList();
        } catch (IllegalArgumentException unknownTable) {
            tables = observedTables(queries);
        }
        return tables.isEmpty() ? List.of() : List.of(new Entry.Gap(row.seq(), row.at(), tables, reason));
    }

    private StoredLayout shape(LogRow row, Queries queries) throws SQLException {
        StoredLayout layout = layout(row.layout(), queries);
        return row.shape() == null ? layout : StoredLayout.parse(row.shape(), layout.keyNumbers());
    }

    private StoredLayout layout(long id, Queries queries) throws SQLException {
        StoredLayout shape = layouts.get(id);
        if (shape == null) {
            shape = queries
                    .query(
                            "SELECT shape::text, key::text, keys_only FROM @schema@.layout WHERE id = ?",
                            row -> {
                                if (row.getBoolean(3)) {
                                    keysOnly.add(id);
                                }
                                return StoredLayout.parse(row.getString(1), RowTextParser.strings(row.getString(2)));
                            },
                            id)
                    .stream()
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException("an unknown layout"));
            layouts.put(id, shape);
            if (id != 0 && !observes(shape.table())) {
                skip(id);
            }
        }
        return shape;
    }

    private List<String> names(@Nullable StoredLayout shape) {
        return shape == null ? List.of() : shape.visibleNames(selection, naming);
    }

    private boolean observes(TableName table) {
        return selection.observes(table, naming);
    }
}
