package dev.observer.internal.sqlite.driver;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table from a copy of its database's pages, by <a href="https://sqlite.org/fileformat2.html">SQLite's file
 * format</a>. The copy takes one native call, where a query takes two for each value.
 *
 * <p>It gives what is stored, so the table must have no INTEGER PRIMARY KEY, added column or generated one.
 */
public final class PageCursor implements RowCursor {

    private static final int INTERIOR = 5;
    private static final int LEAF = 13;

    private static final int NULL = 0;
    private static final int REAL = 7;
    private static final int ZERO = 8;
    private static final int FIRST_WITH_LENGTH = 12;
    private static final int[] FIXED_LENGTHS = {0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0};

    private final byte[] pages;
    private final ByteBuffer numbers;
    private final int pageSize;
    private final int usableSize;
    private final Charset charset;
    private final long after;

    /** The pages still to visit, the next one first. */
    private final Deque<Integer> pending = new ArrayDeque<>();

    private int leaf;
    private int cells;
    private int cell;

    /** Holds the present row: the pages themselves, unless it overflows its own. */
    private byte[] payload;

    private int position;
    private final int[] types;
    private final int[] offsets;
    private int stored;
    private long size;

    /** What this cursor has given so far is right, but the rest must be read by a query. */
    public static final class UnsureException extends SQLException {
        private static final long serialVersionUID = 1L;
    }

    /** Stands before the first row whose rowid is above {@code after}. */
    public PageCursor(byte[] pages, int rootPage, int columns, long after) {
        this.pages = pages;
        this.numbers = ByteBuffer.wrap(pages);
        this.pageSize = numbers.getChar(16) == 1 ? 65_536 : numbers.getChar(16);
        this.usableSize = pageSize - Byte.toUnsignedInt(pages[20]);
        this.charset = switch (numbers.getInt(56)) {
            case 2 -> UTF_16LE;
            case 3 -> UTF_16BE;
            default -> UTF_8;
        };
        this.after = after;
        this.payload = pages;
        this.types = new int[columns];
        this.offsets = new int[columns];
        pending.add(rootPage);
    }

    @Override
    public boolean next() throws UnsureException {
        while (cell < cells || nextLeaf()) {
            payload = pages;
            position = leaf + numbers.getChar(leaf + 8 + 2 * cell++);
            int length = (int) varint();
            if (varint() > after) {
                if (length > usableSize - 35) {
                    gatherOverflow(length);
                }
                readHeader();
                return true;
            }
        }
        return false;
    }

    private boolean nextLeaf() throws UnsureException {
        while (!pending.isEmpty()) {
            int page = startOf(pending.pop());
            int count = numbers.getChar(page + 3);
            if (pages[page] == INTERIOR) {
                pending.push(numbers.getInt(page + 8));
                for (int i = count - 1; i >= 0; i--) {
                    pending.push(numbers.getInt(page + numbers.getChar(page + 12 + 2 * i)));
                }
            } else if (pages[page] != LEAF) {
                throw new UnsureException();
            } else if (count > 0) {
                leaf = page;
                cells = count;
                cell = 0;
                return true;
            }
        }
        return false;
    }

    /** SQLite's copy has zeros in place of a page that it could not read. */
    private int startOf(int page) throws UnsureException {
        int start = (page - 1) * pageSize;
        for (int i = 0; page > 1 && i < pageSize; i++) {
            if (pages[start + i] != 0) {
                return start;
            }
        }
        throw new UnsureException();
    }

    private void gatherOverflow(int length) throws UnsureException {
        int perPage = usableSize - 4;
        int least = (usableSize - 12) * 32 / 255 - 23;
        int filling = least + (length - least) % perPage;
        int local = filling <= usableSize - 35 ? filling : least;
        payload = new byte[length];
        System.arraycopy(pages, position, payload, 0, local);
        int link = position + local;
        for (int done = local; done < length; done += perPage) {
            link = startOf(numbers.getInt(link));
            System.arraycopy(pages, link + 4, payload, done, Math.min(perPage, length - done));
        }
        position = 0;
    }

    private void readHeader() {
        int start = position;
        int end = start + (int) varint();
        int offset = end;
        size = 0;
        for (stored = 0; position < end; stored++) {
            int type = (int) varint();
            types[stored] = type;
            offsets[stored] = offset;
            offset += lengthOf(type);
            size += type < FIRST_WITH_LENGTH ? 0 : lengthOf(type);
        }
    }

    private static int lengthOf(int type) {
        return type < FIRST_WITH_LENGTH ? FIXED_LENGTHS[type] : (type - FIRST_WITH_LENGTH) / 2;
    }

    private long varint() {
        long number = 0;
        for (int i = 0; i < 8; i++) {
            byte next = payload[position++];
            number = (number << 7) | (next & 0x7f);
            if (next >= 0) {
                return number;
            }
        }
        return (number << 8) | Byte.toUnsignedInt(payload[position++]);
    }

    @Override
    public long integer(int column) {
        int type = types[column];
        if (type >= ZERO) {
            return type == ZERO ? 0 : 1;
        }
        int offset = offsets[column];
        long number = payload[offset];
        for (int i = 1; i < FIXED_LENGTHS[type]; i++) {
            number = (number << 8) | Byte.toUnsignedInt(payload[offset + i]);
        }
        return number;
    }

    @Override
    public double real(int column) {
        long bits = integer(column);
        return types[column] == REAL ? Double.longBitsToDouble(bits) : (double) bits;
    }

    @Override
    public @Nullable Object value(int column) throws UnsureException {
        int type = column < stored ? types[column] : NULL;
        if (type == NULL) {
            return null;
        }
        if (type == REAL) {
            return real(column);
        }
        if (type < FIRST_WITH_LENGTH) {
            return integer(column);
        }
        int offset = offsets[column];
        if (type % 2 == 0) {
            return Arrays.copyOfRange(payload, offset, offset + lengthOf(type));
        }
        String text = new String(payload, offset, lengthOf(type), charset);
        // The driver gets UTF-8 from SQLite, which repairs malformed UTF-16 in a way of its own.
        if (!charset.equals(UTF_8) && text.indexOf(0xFFFD) >= 0) {
            throw new UnsureException();
        }
        return text;
    }

    @Override
    public long size() {
        return size;
    }
}
