package dev.observer.internal.mysql.value;

import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;

/** A cursor over a part of an array. Numbers are little-endian unless it says otherwise. Reading past the end throws. */
public final class Bytes {

    private final byte[] array;
    private final int end;
    private int at;

    public Bytes(byte[] array) {
        this(array, 0, array.length);
    }

    public Bytes(byte[] array, int from, int end) {
        Objects.checkFromToIndex(from, end, array.length);
        this.array = array;
        this.at = from;
        this.end = end;
    }

    public int remaining() {
        return end - at;
    }

    public boolean hasMore() {
        return at < end;
    }

    public Bytes skip(int length) {
        advance(length);
        return this;
    }

    public int u8() {
        return array[advance(1)] & 0xff;
    }

    public int u16() {
        return (int) unsigned(2);
    }

    public long unsigned(int length) {
        int from = advance(length);
        long value = 0;
        for (int i = length - 1; i >= 0; i--) {
            value = (value << 8) | (array[from + i] & 0xff);
        }
        return value;
    }

    public long signed(int length) {
        int unused = Long.SIZE - 8 * length;
        return (unsigned(length) << unused) >> unused;
    }

    public long bigEndian(int length) {
        int from = advance(length);
        long value = 0;
        for (int i = 0; i < length; i++) {
            value = (value << 8) | (array[from + i] & 0xff);
        }
        return value;
    }

    /** The protocol's integer of one, three, four or nine bytes. */
    public int packed() {
        int first = u8();
        return Math.toIntExact(first < 251 ? first : unsigned(first == 252 ? 2 : first == 253 ? 3 : 8));
    }

    public byte[] take(int length) {
        int from = advance(length);
        return Arrays.copyOfRange(array, from, from + length);
    }

    public String text(int length, Charset charset) {
        return new String(array, advance(length), length, charset);
    }

    public String utf8(int length) {
        return text(length, StandardCharsets.UTF_8);
    }

    public BitSet bits(int count) {
        int length = (count + 7) / 8;
        return BitSet.valueOf(ByteBuffer.wrap(array, advance(length), length));
    }

    /** A cursor over the next bytes, which this one passes. */
    public Bytes slice(int length) {
        int from = advance(length);
        return new Bytes(array, from, from + length);
    }

    /** A cursor over the rest, which this one does not pass. */
    public Bytes rest() {
        return new Bytes(array, at, end);
    }

    public boolean sameRest(Bytes other) {
        return Arrays.equals(array, at, end, other.array, other.at, other.end);
    }

    private int advance(int length) {
        Objects.checkFromIndexSize(at, length, end);
        at += length;
        return at - length;
    }
}
