package dev.observer.internal.mysql.value;

import dev.observer.internal.binding.BytesWithText;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** MariaDB's UUID, INET6 and INET4, which its log does not tell from BINARY. A type's name is in lower case. */
public final class MariadbTypes {

    private static final Map<String, Integer> LENGTHS = Map.of("uuid", 16, "inet6", 16, "inet4", 4);
    private static final int GROUPS = 8;

    private MariadbTypes() {}

    public static boolean hasText(String type) {
        return LENGTHS.containsKey(type);
    }

    /** The bytes with the text that a query shows, or the bytes alone if the type is another. */
    public static Object withText(String type, byte[] bytes) {
        if (LENGTHS.getOrDefault(type, -1) != bytes.length) {
            return bytes;
        }
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return BytesWithText.of(
                bytes,
                switch (type) {
                    case "uuid" -> new UUID(buffer.getLong(), buffer.getLong()).toString();
                    case "inet6" -> inet6(buffer);
                    default -> dotted(buffer);
                });
    }

    /** Of the last four bytes. */
    private static String dotted(ByteBuffer bytes) {
        return IntStream.range(bytes.limit() - 4, bytes.limit())
                .mapToObj(i -> Integer.toString(bytes.get(i) & 0xff))
                .collect(Collectors.joining("."));
    }

    /** The server leaves out the first of the longest runs of zeros, even if it is a single group. */
    private static String inet6(ByteBuffer bytes) {
        int[] groups = IntStream.range(0, GROUPS).map(i -> bytes.getChar(2 * i)).toArray();
        int start = 0;
        int longest = 0;
        int run = 0;
        for (int i = 0; i < GROUPS; i++) {
            run = groups[i] == 0 ? run + 1 : 0;
            if (run > longest) {
                longest = run;
                start = i + 1 - run;
            }
        }
        if (start == 0 && (longest == 6 || (longest == 5 && groups[5] == 0xffff))) {
            return (longest == 6 ? "::" : "::ffff:") + dotted(bytes);
        }
        return longest == 0
                ? hex(groups, 0, GROUPS)
                : hex(groups, 0, start) + "::" + hex(groups, start + longest, GROUPS);
    }

    private static String hex(int[] groups, int from, int to) {
        return Arrays.stream(groups, from, to).mapToObj(Integer::toHexString).collect(Collectors.joining(":"));
    }
}
