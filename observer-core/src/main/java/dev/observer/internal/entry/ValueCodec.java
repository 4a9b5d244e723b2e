package dev.observer.internal.entry;

import dev.observer.internal.binding.BytesWithText;
import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The stored form of a value: a tag, and then its bytes. Tags keep their meaning for good. */
final class ValueCodec {

    /** Types that are stored as their text, under the tags from {@code FIRST_TEXTUAL} on. */
    private static final List<Textual> TEXTUAL = List.of(
            new Textual(String.class, text -> text),
            new Textual(Boolean.class, Boolean::valueOf),
            new Textual(Integer.class, Integer::valueOf),
            new Textual(Float.class, Float::valueOf),
            new Textual(BigDecimal.class, BigDecimal::new),
            new Textual(UUID.class, UUID::fromString),
            new Textual(LocalDate.class, LocalDate::parse),
            new Textual(LocalTime.class, LocalTime::parse),
            new Textual(LocalDateTime.class, LocalDateTime::parse),
            new Textual(OffsetDateTime.class, OffsetDateTime::parse),
            new Textual(BigInteger.class, BigInteger::new),
            new Textual(Duration.class, Duration::parse),
            new Textual(BytesWithText.class, BytesWithText::parse));

    private static final int NULL = 0;
    private static final int LONG = 1;
    private static final int DOUBLE = 2;
    private static final int BYTES = 3;
    private static final int LIST = 4;
    private static final int FIRST_TEXTUAL = 5;
    private static final int DEEPEST = 16;

    private record Textual(Class<?> type, Function<String, Object> parse) {}

    private ValueCodec() {}

    static void write(@Nullable Object value, DataOutputStream out) throws IOException {
        if (value == null) {
            out.writeByte(NULL);
        } else if (value instanceof Long number) {
            out.writeByte(LONG);
            out.writeLong(number);
        } else if (value instanceof Double number) {
            out.writeByte(DOUBLE);
            out.writeDouble(number);
        } else if (value instanceof List<?> list) {
            out.writeByte(LIST);
            out.writeInt(list.size());
            for (Object element : list) {
                write(element, out);
            }
        } else {
            byte[] bytes = value instanceof byte[] raw ? raw : value.toString().getBytes(StandardCharsets.UTF_8);
            out.writeByte(value instanceof byte[] ? BYTES : textualTag(value));
            out.writeInt(bytes.length);
            out.write(bytes);
        }
    }

    static @Nullable Object read(ByteBuffer in) {
        return read(in, 0);
    }

    private static @Nullable Object read(ByteBuffer in, int depth) {
        int tag = in.get();
        return switch (tag) {
            case NULL -> null;
            case LONG -> Long.valueOf(in.getLong());
            case DOUBLE -> Double.valueOf(in.getDouble());
            case BYTES -> bytes(in);
            case LIST -> list(in, depth + 1);
            default -> TEXTUAL.get(tag - FIRST_TEXTUAL).parse().apply(new String(bytes(in), StandardCharsets.UTF_8));
        };
    }

    private static int textualTag(Object value) {
        int index = 0;
        while (!TEXTUAL.get(index).type().isInstance(value)) {
            index++;
        }
        return FIRST_TEXTUAL + index;
    }

    private static List<@Nullable Object> list(ByteBuffer in, int depth) {
        Assert.isTrue(depth <= DEEPEST, "lists are nested too deeply");
        List<@Nullable Object> list = new ArrayList<>();
        for (int left = length(in); left > 0; left--) {
            list.add(read(in, depth));
        }
        return list;
    }

    private static byte[] bytes(ByteBuffer in) {
        byte[] bytes = new byte[length(in)];
        in.get(bytes);
        return bytes;
    }

    private static int length(ByteBuffer in) {
        int length = in.getInt();
        Assert.isTrue(length >= 0 && length <= in.remaining(), "a damaged length");
        return length;
    }
}
