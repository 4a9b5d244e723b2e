package dev.observer.internal.entry;

import dev.observer.Operation;
import dev.observer.SchemaChange;
import dev.observer.SnapshotSignal;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * The stored form of a chunk, for SQLite's log, dead letters and temporary files. It needs nothing else to be read.
 *
 * <p>It is a run of {@link ValueCodec} lists: a header, and then one for each entry, which starts with a kind. A layout
 * is given before its first row, and is referred to by its number within the chunk. A large context is given with its
 * first row, and after that by its number among the chunk's distinct contexts.
 */
public final class ChunkCodec {

    private static final long FORMAT = 1;

    private ChunkCodec() {}

    public static byte[] encode(Chunk chunk) {
        ByteArrayOutputStream bytes = new UnlockedBytes();
        DataOutputStream out = new DataOutputStream(bytes);
        Map<Layout, Long> layouts = new HashMap<>();
        Map<Map<String, String>, Long> contexts = new HashMap<>();
        try {
            ValueCodec.write(List.of(FORMAT, chunk.epoch(), chunk.transaction(), chunk.last(), chunk.size()), out);
            for (Entry entry : chunk.entries()) {
                if (entry instanceof Entry.Change change
                        && layouts.putIfAbsent(change.layout(), (long) layouts.size()) == null) {
                    Layout layout = change.layout();
                    ValueCodec.write(
                            List.of("L", name(layout.table()), layout.columns(), layout.key(), layout.keysOnly()), out);
                }
                ValueCodec.write(fields(entry, layouts, contexts), out);
            }
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return bytes.toByteArray();
    }

    private static List<@Nullable Object> fields(
            Entry entry, Map<Layout, Long> layouts, Map<Map<String, String>, Long> contexts) {
        long micros = entry.at().getEpochSecond() * 1_000_000 + entry.at().getLong(ChronoField.MICRO_OF_SECOND);
        if (entry instanceof Entry.Change change) {
            return Arrays.asList(
                    "R",
                    entry.ordinal(),
                    micros,
                    layouts.get(change.layout()),
                    change.operation().name(),
                    list(change.before()),
                    list(change.after()),
                    change.rowId(),
                    stored(change.context(), contexts));
        }
        if (entry instanceof Entry.Ddl ddl) {
            return Arrays.asList(
                    "S",
                    entry.ordinal(),
                    micros,
                    ddl.kind().name(),
                    name(ddl.table()),
                    ddl.previousTable(),
                    ddl.columnsBefore(),
                    ddl.columnsAfter(),
                    ddl.requiresReread(),
                    pairs(ddl.renamedColumns()),
                    ddl.onlyReshapes());
        }
        List<List<String>> tables =
                entry.tables().stream().map(ChunkCodec::name).toList();
        return entry instanceof Entry.Gap gap
                ? Arrays.asList("G", entry.ordinal(), micros, tables, gap.reason(), operations(gap))
                : Arrays.asList(
                        "M",
                        entry.ordinal(),
                        micros,
                        tables,
                        ((Entry.Signal) entry).kind().name());
    }

    private static @Nullable Object stored(Map<String, String> context, Map<Map<String, String>, Long> given) {
        if (context.isEmpty()) {
            return null;
        }
        Long number = given.putIfAbsent(context, (long) given.size());
        return number != null && Contexts.isLarge(context)
                ? number
                : context.entrySet().stream()
                        .map(pair -> List.of(pair.getKey(), pair.getValue()))
                        .toList();
    }

    /** Taking the superclass's lock for each byte would cost more than all the rest of encoding. */
    @SuppressWarnings("UnsynchronizedOverridesSynchronized")
    private static final class UnlockedBytes extends ByteArrayOutputStream {

        @Override
        public void write(int value) {
            if (count == buf.length) {
                super.write(value);
            } else {
                buf[count++] = (byte) value;
            }
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            if (length > buf.length - count) {
                super.write(bytes, offset, length);
            } else {
                System.arraycopy(bytes, offset, buf, count, length);
                count += length;
            }
        }
    }

    /** The distinct contexts of the chunk that is being read. */
    private static final class ReadContexts {
        private final List<Map<String, String>> inOrder = new ArrayList<>();
        private final Map<Map<String, String>, Map<String, String>> known = new HashMap<>();

        Map<String, String> at(Fields fields, int index) {
            if (fields.at(index) == null) {
                return Map.of();
            }
            if (fields.at(index) instanceof Long number) {
                return inOrder.get(Math.toIntExact(number));
            }
            Map<String, String> read =
                    fields.nested(index).stream().collect(Collectors.toMap(pair -> pair.text(0), pair -> pair.text(1)));
            Map<String, String> context = known.get(read);
            if (context == null) {
                context = Contexts.shared(read);
                known.put(context, context);
                inOrder.add(context);
            }
            return context;
        }
    }

    /** Damaged bytes give a RuntimeException, whose message may hold row data. */
    public static Chunk decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        Fields header = new Fields(ValueCodec.read(in));
        Assert.isTrue(header.number(0) == FORMAT, "an unknown format");
        List<Layout> layouts = new ArrayList<>();
        ReadContexts contexts = new ReadContexts();
        List<Entry> entries = new ArrayList<>();
        while (in.hasRemaining()) {
            Fields fields = new Fields(ValueCodec.read(in));
            if (fields.text(0).equals("L")) {
                layouts.add(new Layout(
                        table(fields.at(1)),
                        fields.list(2, String.class),
                        fields.list(3, Integer.class),
                        fields.flag(4)));
            } else {
                entries.add(checked(entry(fields, layouts, contexts)));
            }
        }
        Assert.notEmpty(entries, "no entries");
        Assert.isTrue(header.number(2) >= 0 && header.number(2) <= LogPosition.END, "not a transaction's number");
        return new Chunk(header.number(1), header.number(2), entries, header.flag(3), header.number(4));
    }

    /** Refuses an entry of which no event could be made. */
    private static Entry checked(Entry entry) {
        Assert.isTrue(entry.ordinal() >= 0 && entry.ordinal() <= LogPosition.END, "not an ordinal");
        if (entry instanceof Entry.Change change) {
            int width = change.layout().columns().size();
            Assert.isTrue(
                    (change.before() == null || change.before().length == width)
                            && (change.after() == null || change.after().length == width),
                    "a row does not fit its layout");
        }
        return entry;
    }

    private static Entry entry(Fields fields, List<Layout> layouts, ReadContexts contexts) {
        long ordinal = fields.number(1);
        Instant at = Instant.EPOCH.plus(fields.number(2), ChronoUnit.MICROS);
        return switch (fields.text(0)) {
            case "R" ->
                new Entry.Change(
                        ordinal,
                        at,
                        layouts.get((int) fields.number(3)),
                        Operation.valueOf(fields.text(4)),
                        array(fields.at(5)),
                        array(fields.at(6)),
                        (Long) fields.at(7),
                        contexts.at(fields, 8));
            case "S" ->
                new Entry.Ddl(
                        ordinal,
                        at,
                        SchemaChange.Kind.valueOf(fields.text(3)),
                        table(fields.at(4)),
                        (String) fields.at(5),
                        fields.list(6, String.class),
                        fields.list(7, String.class),
                        fields.flag(8),
                        fields.has(9) && fields.at(9) != null ? renames(fields.nested(9)) : null,
                        fields.has(10) && fields.flag(10));
            case "G" ->
                new Entry.Gap(
                        ordinal,
                        at,
                        fields.list(3, Object.class).stream()
                                .map(ChunkCodec::table)
                                .toList(),
                        fields.text(4),
                        fields.has(5) ? operations(fields.nested(5)) : Map.of());
            case "M" ->
                new Entry.Signal(
                        ordinal,
                        at,
                        fields.list(3, Object.class).stream()
                                .map(ChunkCodec::table)
                                .toList(),
                        SnapshotSignal.Kind.valueOf(fields.text(4)));
            default -> throw new IllegalArgumentException("an unknown kind of entry");
        };
    }

    private static List<String> name(TableName table) {
        return List.of(table.schema(), table.table());
    }

    private static List<List<Object>> operations(Entry.Gap gap) {
        return gap.operations().entrySet().stream()
                .map(table -> List.<Object>of(
                        name(table.getKey()),
                        table.getValue().stream().map(Operation::name).sorted().toList()))
                .toList();
    }

    private static Map<TableName, Set<Operation>> operations(List<Fields> tables) {
        return tables.stream()
                .collect(Collectors.toMap(
                        pair -> table(pair.at(0)),
                        pair -> pair.list(1, String.class).stream()
                                .map(Operation::valueOf)
                                .collect(Collectors.toSet())));
    }

    private static @Nullable List<List<String>> pairs(@Nullable Map<String, String> renames) {
        return renames == null
                ? null
                : renames.entrySet().stream()
                        .map(rename -> List.of(rename.getKey(), rename.getValue()))
                        .toList();
    }

    private static Map<String, String> renames(List<Fields> pairs) {
        return pairs.stream().collect(Collectors.toMap(pair -> pair.text(0), pair -> pair.text(1)));
    }

    private static TableName table(@Nullable Object name) {
        Fields parts = new Fields(name);
        return new TableName(parts.text(0), parts.text(1));
    }

    private static @Nullable List<@Nullable Object> list(@Nullable Object @Nullable [] row) {
        return row == null ? null : Arrays.asList(row);
    }

    private static @Nullable Object @Nullable [] array(@Nullable Object row) {
        return row == null ? null : ((List<?>) row).toArray();
    }
}
