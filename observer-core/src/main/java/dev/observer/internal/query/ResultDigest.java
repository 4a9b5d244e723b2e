package dev.observer.internal.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A digest of a result's column labels and values. */
final class ResultDigest {

    private final ResultSet results;
    private final MessageDigest digest;

    /** Collects small values, since each call of the digest costs more than their bytes do. */
    private final ByteBuffer buffer = ByteBuffer.allocate(1024);

    private int columns = -1;

    ResultDigest(ResultSet results) {
        this.results = results;
        try {
            this.digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException everyJvmHasIt) {
            throw new IllegalStateException(everyJvmHasIt);
        }
    }

    /** Adds the row that the result stands on. */
    void addRow() throws SQLException {
        if (columns < 0) {
            ResultSetMetaData metaData = results.getMetaData();
            columns = metaData.getColumnCount();
            add('c', columns);
            for (int i = 1; i <= columns; i++) {
                addText(metaData.getColumnLabel(i));
            }
        }
        for (int i = 1; i <= columns; i++) {
            Object value = results.getObject(i);
            if (value instanceof Long || value instanceof Integer) {
                add('i', ((Number) value).longValue());
            } else if (value instanceof Double number) {
                add('d', Double.doubleToLongBits(number));
            } else if (value instanceof byte[] bytes) {
                add('b', bytes);
            } else {
                addText(value == null || value instanceof String ? (String) value : results.getString(i));
            }
        }
    }

    String finish() {
        flush();
        return HexFormat.of().formatHex(digest.digest());
    }

    private void addText(@Nullable String text) {
        if (text == null) {
            add('n', 0);
        } else {
            add('t', text.getBytes(UTF_8));
        }
    }

    private void add(char kind, byte[] bytes) {
        add(kind, bytes.length);
        if (bytes.length <= buffer.remaining()) {
            buffer.put(bytes);
        } else {
            flush();
            digest.update(bytes);
        }
    }

    private void add(char kind, long number) {
        if (buffer.remaining() <= Long.BYTES) {
            flush();
        }
        buffer.put((byte) kind).putLong(number);
    }

    private void flush() {
        digest.update(buffer.flip());
        buffer.clear();
    }
}
