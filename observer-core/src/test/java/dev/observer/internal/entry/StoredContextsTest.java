package dev.observer.internal.entry;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StoredContextsTest {
    private static final String LARGE = "x".repeat(200_000);

    /** Each row has its context in full, as formats 1 and 2 may have it. */
    private static byte[] chunkWith(String... values) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.writeBytes(Fields.encode(List.of(1L, 1L, 1L, true, 0L)));
        bytes.writeBytes(Fields.encode(List.of("L", List.of("main", "t"), List.of("id"), List.of(0), false)));
        long ordinal = 0;
        for (String value : values) {
            ordinal += 2;
            bytes.writeBytes(Fields.encode(Arrays.asList(
                    "R", ordinal, 0L, 0L, "INSERT", null, List.of(ordinal), null, List.of(List.of("k", value)))));
        }
        return bytes.toByteArray();
    }

    private static List<Map<String, String>> contexts(Chunk chunk) {
        return chunk.entries().stream()
                .map(entry -> ((Entry.Change) entry).context())
                .toList();
    }

    @Test
    void aContextAboveTheLimitIsReadAndThenHeldAndStoredOnce() {
        String[] values = {"a", "a", LARGE, "b", LARGE, "a", LARGE};
        Chunk read = ChunkCodec.decode(chunkWith(values));
        assertThat(contexts(read)).extracting(context -> context.get("k")).containsExactly(values);
        assertThat(contexts(read).get(4)).isSameAs(contexts(read).get(2));

        byte[] stored = ChunkCodec.encode(read);
        assertThat(stored.length).isLessThan(2 * LARGE.length());
        assertThat(contexts(ChunkCodec.decode(stored))).isEqualTo(contexts(read));
    }

    @Test
    void smallContextsAreStoredWithEachRow() {
        byte[] stored = chunkWith("a", "a");
        assertThat(ChunkCodec.encode(ChunkCodec.decode(stored))).isEqualTo(stored);
    }
}
