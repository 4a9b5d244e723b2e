package dev.observer.internal.postgres.log;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * The stored form of a relayed transaction, or of a piece of one. It is the commit's time, and then records that each start
 * with a mark. A shape and a context hold for the entries that follow them.
 */
public final class PackedCodec {

    private static final byte SHAPE = 'S';
    private static final byte CONTEXT = 'C';
    private static final byte TUPLES = 'R';
    private static final byte TEXTS = 'L';

    private ByteBuffer out = ByteBuffer.allocate(1024);

    /** Appends a piece, which has at least one entry. */
    public void pack(List<PackedEntry> entries) {
        room(8).putLong(entries.get(0).micros());
        PackedEntry.EntryLayout shape = null;
        String context = null;
        for (PackedEntry entry : entries) {
            if (!entry.shape().equals(shape)) {
                shape = entry.shape();
                room(9).put(SHAPE).putLong(shape.layout());
                put(utf8(shape.drift()));
                put(utf8(shape.columnOrder()));
            }
            if (!Objects.equals(entry.context(), context)) {
                context = entry.context();
                room(1).put(CONTEXT);
                put(utf8(context));
            }
            room(10).put(entry.tuples() ? TUPLES : TEXTS)
                    .put((byte) entry.kind())
                    .putLong(entry.seq());
            put(entry.before());
            put(entry.after());
        }
    }

    public int size() {
        return out.position();
    }

    public byte[] toBytes() {
        return Arrays.copyOf(out.array(), out.position());
    }

    public static @Nullable ByteBuffer utf8(@Nullable String text) {
        return text == null ? null : ByteBuffer.wrap(text.getBytes(StandardCharsets.UTF_8));
    }

    private void put(@Nullable ByteBuffer value) {
        if (value == null) {
            room(4).putInt(-1);
        } else {
            room(4 + value.remaining())
                    .putInt(value.remaining())
                    .put(value.array(), value.arrayOffset() + value.position(), value.remaining());
        }
    }

    private ByteBuffer room(int bytes) {
        if (out.remaining() < bytes) {
            out = ByteBuffer.allocate(out.position() + Math.max(bytes + 1024, Math.min(out.position(), 1 << 20)))
                    .put(out.flip());
        }
        return out;
    }

    /** The entries of a stored piece. A malformed one gives an {@link IllegalArgumentException}. */
    static List<LogRow> unpack(LogRow piece, ByteBuffer body) {
        List<LogRow> rows = new ArrayList<>();
        PackedEntry.EntryLayout shape = PackedEntry.EntryLayout.UNKNOWN;
        String context = null;
        try {
            long micros = body.getLong();
            while (body.hasRemaining()) {
                byte mark = body.get();
                switch (mark) {
                    case SHAPE -> shape = new PackedEntry.EntryLayout(body.getLong(), text(body), text(body));
                    case CONTEXT -> context = text(body);
                    case TUPLES, TEXTS -> {
                        String kind = String.valueOf((char) body.get());
                        rows.add(new LogRow(
                                piece.position(),
                                piece.xid(),
                                null,
                                body.getLong(),
                                micros,
                                shape.layout(),
                                kind,
                                shape.drift(),
                                shape.columnOrder(),
                                mark == TEXTS ? text(body) : null,
                                mark == TEXTS ? text(body) : null,
                                context,
                                mark == TUPLES ? new LogRow.Streamed(slice(body), slice(body)) : null,
                                null));
                    }
                    default -> throw new IllegalArgumentException("an unknown mark");
                }
            }
        } catch (BufferUnderflowException | IndexOutOfBoundsException cut) {
            throw new IllegalArgumentException("the piece ends early", cut);
        }
        Assert.isTrue(!rows.isEmpty() && rows.get(rows.size() - 1).seq() == piece.seq(), "the piece has lost its end");
        return rows;
    }

    private static @Nullable String text(ByteBuffer in) {
        int length = in.getInt();
        return length == -1 ? null : Tuples.text(in, length);
    }

    private static @Nullable ByteBuffer slice(ByteBuffer in) {
        int length = in.getInt();
        if (length == -1) {
            return null;
        }
        ByteBuffer value = in.slice(in.position(), length);
        in.position(in.position() + length);
        return value;
    }
}
