package dev.observer.internal.entry;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.observer.Operation;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.RowFactory;
import dev.observer.internal.schema.TableName;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Bytes of SQLite's log must be refused, or else give events. The tests run seeded inputs, and {@code .ci/fuzz} has Jazzer look for more. */
class ChunkCodecFuzzTest {
    private static final Layout LAYOUT = new Layout(new TableName("main", "t"), List.of("id", "v"), List.of(0), false);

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
        Events events = new Events("dataSource", new Naming("main", true), RowFactory.PLAIN);
        assertThat(chunk.entries())
                .allSatisfy(
                        entry -> assertThat(events.of(chunk, entry).position()).isEqualTo(chunk.position(entry)));
        assertThat(ChunkCodec.decode(ChunkCodec.encode(chunk)).entries()).hasSameSizeAs(chunk.entries());
    }

    @Tag("fuzz")
    @MethodSource("seeds")
    @FuzzTest(maxDuration = "45s")
    void fuzzWhatIsDecodedCanBeDelivered(byte[] bytes) throws Exception {
        whatIsDecodedCanBeDelivered(bytes);
    }
}
