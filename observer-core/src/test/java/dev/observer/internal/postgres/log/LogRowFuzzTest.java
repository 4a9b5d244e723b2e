package dev.observer.internal.postgres.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.observer.internal.FuzzInput;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The rows of PostgreSQL's log that hold several changes. The tests run seeded inputs, and {@code .ci/fuzz} has Jazzer look for more. */
class LogRowFuzzTest {

    private static final long SEQ = 8;

    static Stream<byte[]> seeds() {
        return Stream.concat(
                FuzzInput.seeds("a)(\0\")\"\0\\\"),(", "(1,\"a)\")(2,)"), Stream.of(piece(List.of("a", "b", "c"))));
    }

    @MethodSource("seeds")
    @ParameterizedTest
    void packsAndPiecesReadBackOrAreRefused(byte[] bytes) {
        List<String> values = FuzzInput.texts(bytes, 3);
        List<String> rows =
                values.stream().map(value -> "(1," + field(value) + ",)").toList();
        String any = new String(bytes, UTF_8);

        assertThat(Packs.rows(row("u", String.join("", rows))))
                .map(LogRow::oldText)
                .isEqualTo(rows);
        FuzzInput.unlessRefused(IllegalArgumentException.class, () -> Packs.rows(row("u", any)))
                .ifPresent(read -> assertThat(read.stream().map(LogRow::newText).collect(joining()))
                        .isEqualTo(any));

        List<LogRow> relayed = PackedCodec.unpack(row("P", null), ByteBuffer.wrap(piece(values)));
        assertThat(Tuples.fields(relayed.get(0).streamed().before())).isEqualTo(values);
        assertThat(Tuples.fields(relayed.get(0).streamed().after()))
                .containsExactly(values.get(2), values.get(1), null);
        assertThat(relayed.get(1))
                .returns(values.get(0), LogRow::shape)
                .returns(values.get(1), LogRow::newText)
                .returns(values.get(2), LogRow::context);
        FuzzInput.unlessRefused(
                IllegalArgumentException.class,
                () -> PackedCodec.unpack(row("P", null), ByteBuffer.wrap(bytes)).stream()
                        .filter(change ->
                                change.streamed() != null && change.streamed().after() != null)
                        .map(change -> Tuples.fields(change.streamed().after()))
                        .toList());
    }

    /** As the server spells it within a row. */
    private static String field(String value) {
        return value.chars().anyMatch(c -> "\"\\(), \t\n\r\f\013".indexOf(c) >= 0)
                ? "\"" + value.replace("\\", "\\\\").replace("\"", "\"\"") + "\""
                : value;
    }

    private static LogRow row(String kind, String texts) {
        return new LogRow(1, 1, null, SEQ, 0, 1, kind, null, null, texts, texts, null, null, null);
    }

    /** An update from pgoutput that leaves the second value as it was, and an insert from a trigger. */
    private static byte[] piece(List<String> values) {
        ByteBuffer message =
                ByteBuffer.allocate(64 + 6 * String.join("", values).length()).putShort((short) 3);
        values.forEach(value -> putText(message, value));
        putText(message.putShort((short) 3), values.get(2));
        message.put((byte) 'u').put((byte) 'n').flip();
        ByteBuffer before = Tuples.take(message);
        ByteBuffer after = Tuples.complete(before, Tuples.take(message));
        PackedCodec codec = new PackedCodec();
        codec.pack(List.of(
                new PackedEntry(2, 0, 'U', new PackedEntry.EntryLayout(1, null, null), true, before, after, null),
                new PackedEntry(
                        SEQ,
                        0,
                        'I',
                        new PackedEntry.EntryLayout(1, values.get(0), null),
                        false,
                        null,
                        PackedCodec.utf8(values.get(1)),
                        values.get(2))));
        return codec.toBytes();
    }

    private static void putText(ByteBuffer message, String value) {
        byte[] text = value.getBytes(UTF_8);
        message.put((byte) 't').putInt(text.length).put(text);
    }

    @Tag("fuzz")
    @MethodSource("seeds")
    @FuzzTest(maxDuration = "45s")
    void fuzzPacksAndPiecesReadBackOrAreRefused(byte[] bytes) throws Exception {
        packsAndPiecesReadBackOrAreRefused(bytes);
    }
}
