package dev.observer.internal.entry;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stored list of values, read by position. One of another form gives a RuntimeException. */
public final class Fields {
    private final List<?> values;

    Fields(@Nullable Object values) {
        this.values = (List<?>) requireNonNull(values);
    }

    public static byte[] encode(List<?> values) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            ValueCodec.write(values, new DataOutputStream(bytes));
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return bytes.toByteArray();
    }

    public static Fields decode(byte[] bytes) {
        return new Fields(ValueCodec.read(ByteBuffer.wrap(bytes)));
    }

    @Nullable
    Object at(int index) {
        return values.get(index);
    }

    public long number(int index) {
        return (Long) requireNonNull(at(index));
    }

    public String text(int index) {
        return (String) requireNonNull(at(index));
    }

    public boolean flag(int index) {
        return (Boolean) requireNonNull(at(index));
    }

    public <T> List<T> list(int index, Class<T> type) {
        return ((List<?>) requireNonNull(at(index)))
                .stream().map(value -> requireNonNull(type.cast(value))).toList();
    }

    public List<Fields> nested(int index) {
        return list(index, Object.class).stream().map(Fields::new).toList();
    }

    /** A list that an earlier format wrote may be shorter. */
    public boolean has(int index) {
        return index < values.size();
    }
}
