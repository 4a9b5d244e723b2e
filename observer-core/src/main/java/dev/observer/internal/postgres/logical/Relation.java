package dev.observer.internal.postgres.logical;

import dev.observer.internal.postgres.log.Tuples;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A table as the stream describes it: as it was when the rows that follow were written, whoever had altered it. Under
 * REPLICA IDENTITY FULL every column is flagged as part of the key, so the flags are not kept.
 */
record Relation(long oid, String schema, String table, List<String> columns, List<Long> types) {

    static Relation read(ByteBuffer message) {
        long oid = Integer.toUnsignedLong(message.getInt());
        String schema = name(message);
        String table = name(message);
        // The replica identity. Each old row says for itself whether it is whole.
        message.get();
        List<String> columns = new ArrayList<>();
        List<Long> types = new ArrayList<>();
        for (int count = message.getShort(); count > 0; count--) {
            message.get();
            columns.add(name(message));
            types.add(Integer.toUnsignedLong(message.getInt()));
            message.getInt();
        }
        return new Relation(oid, schema, table, columns, types);
    }

    /** A text that ends with a zero byte. */
    static String name(ByteBuffer message) {
        int length = 0;
        while (length < message.remaining() && message.get(message.position() + length) != 0) {
            length++;
        }
        String name = Tuples.text(message, length);
        message.position(Math.min(message.limit(), message.position() + 1));
        return name;
    }
}
