package dev.observer.internal.delivery;

import dev.observer.Operation;
import dev.observer.internal.schema.Layout;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns chunks into bytes and back, within one process: layouts stay in memory and travel as numbers. */
@SuppressWarnings("EnumOrdinal")
final class ChunkCodec {

    private static final int NULL = 0;
    private static final int LONG = 1;
    private static final int DOUBLE = 2;
    private static final int TEXT = 3;
    private static final int BYTES = 4;

    private static final int CHANGE = 0;
    private static final int KEPT = 1;

    /** Layouts, contexts and the entries that are not rows. They are few, and hold no row data. */
    private final List<Object> kept = new ArrayList<>();

    private final IdentityHashMap<Object, Integer> numbers = new IdentityHashMap<>();

    /** Forgets what the chunks that were encoded so far need. */
    void clear() {
        kept.clear();
        numbers.clear();
    }

    byte[] encode(Chunk chunk) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeLong(chunk.epoch());
        out.writeLong(chunk.transaction());
        out.writeInt(chunk.entries().size());
        for (Entry entry : chunk.entries()) {
            if (entry instanceof Entry.Change change) {
                out.writeByte(CHANGE);
                write(change, out);
            } else {
                out.writeByte(KEPT);
                out.writeInt(keep(entry));
            }
        }
        out.writeBoolean(chunk.last());
        out.writeLong(chunk.size());
        return bytes.toByteArray();
    }

    Chunk decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        long epoch = in.getLong();
        long transaction = in.getLong();
        List<Entry> entries = new ArrayList<>();
        for (int left = in.getInt(); left > 0; left--) {
            entries.add(in.get() == CHANGE ? readChange(in) : (Entry) kept.get(in.getInt()));
        }
        return new Chunk(epoch, transaction, entries, in.get() != 0, in.getLong());
    }

    private int keep(Object value) {
        return numbers.computeIfAbsent(value, added -> {
            kept.add(added);
            return kept.size() - 1;
        });
    }

    private void write(Entry.Change change, DataOutputStream out) throws IOException {
        out.writeLong(change.ordinal());
        out.writeLong(change.at().toEpochMilli());
        out.writeInt(keep(change.layout()));
        out.writeByte(change.operation().ordinal());
        writeRow(change.before(), out);
        writeRow(change.after(), out);
        writeValue(change.rowId(), out);
        out.writeInt(keep(change.context()));
    }

    @SuppressWarnings("unchecked")
    private Entry readChange(ByteBuffer in) {
        return new Entry.Change(
                in.getLong(),
                Instant.ofEpochMilli(in.getLong()),
                (Layout) kept.get(in.getInt()),
                Operation.values()[in.get()],
                readRow(in),
                readRow(in),
                (Long) readValue(in),
                (Map<String, String>) kept.get(in.getInt()));
    }

    private static void writeRow(@Nullable Object @Nullable [] row, DataOutputStream out) throws IOException {
        out.writeShort(row == null ? -1 : row.length);
        for (int i = 0; row != null && i < row.length; i++) {
            writeValue(row[i], out);
        }
    }

    private static @Nullable Object @Nullable [] readRow(ByteBuffer in) {
        int length = in.getShort();
        if (length < 0) {
            return null;
        }
        @Nullable Object[] row = new Object[length];
        for (int i = 0; i < length; i++) {
            row[i] = readValue(in);
        }
        return row;
    }

    private static void writeValue(@Nullable Object value, DataOutputStream out) throws IOException {
        if (value == null) {
            out.writeByte(NULL);
        } else if (value instanceof Long number) {
            out.writeByte(LONG);
            out.writeLong(number);
        } else if (value instanceof Double number) {
            out.writeByte(DOUBLE);
            out.writeDouble(number);
        } else {
            byte[] bytes = value instanceof String text ? text.getBytes(StandardCharsets.UTF_8) : (byte[]) value;
            out.writeByte(value instanceof String ? TEXT : BYTES);
            out.writeInt(bytes.length);
            out.write(bytes);
        }
    }

    private static @Nullable Object readValue(ByteBuffer in) {
        int type = in.get();
        if (type == NULL) {
            return null;
        }
        if (type == LONG) {
            return in.getLong();
        }
        if (type == DOUBLE) {
            return in.getDouble();
        }
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        return type == TEXT ? new String(bytes, StandardCharsets.UTF_8) : bytes;
    }
}
