package dev.observer.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes texts of a fuzzer's bytes, and seeds for it. */
public final class FuzzInput {

    private FuzzInput() {}

    /** So many texts, none of them empty. A NUL parts them, since no name can hold one. */
    public static List<String> texts(byte[] bytes, int count) {
        return Stream.concat(Stream.of(new String(bytes, UTF_8).split("\0", -1)), Stream.generate(() -> ""))
                .limit(count)
                .map(text -> text.isEmpty() ? "x" : text)
                .toList();
    }

    /** These texts, and some random bytes. */
    public static Stream<byte[]> seeds(String... texts) {
        Random random = new Random(20270102);
        return Stream.concat(
                Stream.of(texts).map(text -> text.getBytes(UTF_8)),
                Stream.generate(() -> {
                            byte[] bytes = new byte[1 + random.nextInt(40)];
                            random.nextBytes(bytes);
                            return bytes;
                        })
                        .limit(10));
    }

    /** What the reader gives, or nothing if it refuses with that exception. Any other fails the test. */
    public static <T> Optional<T> unlessRefused(Class<? extends RuntimeException> refusal, Supplier<T> reader) {
        try {
            return Optional.of(reader.get());
        } catch (RuntimeException failure) {
            if (!refusal.isInstance(failure)) {
                throw failure;
            }
            return Optional.empty();
        }
    }
}
