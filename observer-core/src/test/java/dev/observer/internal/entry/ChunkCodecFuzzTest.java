package dev.observer.internal.entry;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.observer.Operation;
import dev.observer.internal.FuzzInput;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.delivery.Traces;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.MappedTimes;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.RowFactory;
import dev.observer.internal.schema.TableName;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Bytes of SQLite's log must be refused, or else give events, and the coalescer must lose nothing in its file. The tests run seeded inputs, and {@code .ci/fuzz} has Jazzer look for more. */
class ChunkCodecFuzzTest {
    private static final Layout LAYOUT = new Layout(new TableName("main", "t"), List.of("id", "v"), List.of(0), false);

    private static final String FILLS_THE_HEAP = "x".repeat(4 << 20);

    /** A few of the longest push pages out to the file. */
    private static final List<Object> VALUES =
            List.of("a", "b", 1L, 1.5, new BigDecimal("1.50"), List.of("é"), "y".repeat(1021), "z".repeat(300_000));

    private static byte[] encode(long ordinal, Layout layout, Object... row) {
        return ChunkCodec.encode(new Chunk(
                1,
                1,
                List.of(
                        new Entry.Change(
                                ordinal, Instant.EPOCH, layout, Operation.INSERT, null, row, 1L, Map.of("a", "b")),
                        new Entry.Gap(4, Instant.EPOCH, List.of(layout.table()), "why")),
                true,
                0));
    }

    static Stream<byte[]> seeds() {
        ByteBuffer nested = ByteBuffer.allocate(500_000);
        while (nested.hasRemaining()) {
            nested.put((byte) 4).putInt(1);
        }
        return Stream.of(
                encode(2, LAYOUT, 1L, List.of("a", new byte[] {1})),
                encode(2, LAYOUT, 1L),
                encode(-2, LAYOUT, 1L, "a"),
                nested.array());
    }

    @MethodSource("seeds")
    @ParameterizedTest
    void whatIsDecodedCanBeDelivered(byte[] bytes) {
        Chunk chunk;
        try {
            chunk = ChunkCodec.decode(bytes);
        } catch (RuntimeException refused) {
            return;
        }
        Events events =
                new Events("dataSource", new Naming("main", true), RowFactory.PLAIN, MappedTimes.NONE, Traces.NONE);
        assertThat(chunk.entries())
                .allSatisfy(
                        entry -> assertThat(events.of(chunk, entry).position()).isEqualTo(chunk.position(entry)));
        assertThat(ChunkCodec.decode(ChunkCodec.encode(chunk)).entries()).hasSameSizeAs(chunk.entries());
    }

    static Stream<byte[]> transactions() {
        return FuzzInput.seeds();
    }

    /** Each byte is a write to one of four rows. An odd length puts them all in the temporary file's pages. */
    @MethodSource("transactions")
    @ParameterizedTest
    void netChangesRebuildTheTableFromAnyPlace(byte[] bytes) {
        Map<Long, Object> table = new HashMap<>(Map.of(0L, "a", 1L, "b"));
        Map<Long, Object> copy = new HashMap<>(table);
        List<Entry> written = new ArrayList<>();
        written.add(change(written, null, new Object[] {-1L, bytes.length % 2 == 0 ? "" : FILLS_THE_HEAP}));
        table.put(-1L, ((Entry.Change) written.get(0)).after()[1]);
        for (byte choice : Arrays.copyOf(bytes, Math.min(bytes.length, 40))) {
            long from = choice & 3;
            long to = choice >> 2 & 3;
            Object value = VALUES.get(choice >> 4 & 7);
            Object[] before = table.containsKey(from) ? new Object[] {from, table.remove(from)} : null;
            Object[] after = choice < 0 || table.putIfAbsent(to, value) != null ? null : new Object[] {to, value};
            if (before != null || after != null) {
                written.add(change(written, before, after));
            }
        }
        List<Entry> net = coalesce(written, LogPosition.after(1, 0));

        for (Entry entry : net) {
            Entry.Change change = (Entry.Change) entry;
            if (change.before() != null) {
                assertThat(copy.remove(change.before()[0])).isEqualTo(change.before()[1]);
            }
            if (change.after() != null) {
                assertThat(copy.put((Long) change.after()[0], change.after()[1]))
                        .isNull();
            }
        }
        assertThat(copy.equals(table)).as("the copy equals the table").isTrue();
        int delivered = net.size() / 2;
        assertThat(coalesce(written, new LogPosition(1, 1, net.get(delivered).ordinal())))
                .map(Entry::ordinal)
                .isEqualTo(net.stream().skip(delivered + 1).map(Entry::ordinal).toList());
    }

    private static Entry change(List<Entry> earlier, Object[] before, Object[] after) {
        Operation operation = before == null ? Operation.INSERT : after == null ? Operation.DELETE : Operation.UPDATE;
        return new Entry.Change(
                2L * earlier.size(), Instant.EPOCH, LAYOUT, operation, before, after, null, Map.of("a", "b"));
    }

    private static List<Entry> coalesce(List<Entry> transaction, LogPosition after) {
        Coalescer coalescer = new Coalescer(3, entry -> true);
        coalescer.resumeAfter(after);
        coalescer.add(List.of(new Chunk(1, 1, transaction, true, 0)));
        return Stream.generate(coalescer::next)
                .takeWhile(batch -> !batch.isEmpty())
                .flatMap(List::stream)
                .flatMap(chunk -> chunk.entries().stream())
                .toList();
    }

    @Tag("fuzz")
    @MethodSource("seeds")
    @FuzzTest(maxDuration = "45s")
    void fuzzWhatIsDecodedCanBeDelivered(byte[] bytes) throws Exception {
        whatIsDecodedCanBeDelivered(bytes);
    }

    @Tag("fuzz")
    @MethodSource("transactions")
    @FuzzTest(maxDuration = "45s")
    void fuzzNetChangesRebuildTheTableFromAnyPlace(byte[] bytes) throws Exception {
        netChangesRebuildTheTableFromAnyPlace(bytes);
    }
}
