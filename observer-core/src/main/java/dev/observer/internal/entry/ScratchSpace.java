package dev.observer.internal.entry;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Bytes that are zero until written. The pages in use are on the heap, and the others in a private temporary file. */
final class ScratchSpace implements AutoCloseable {

    private static final int PAGE = 1024;
    private static final int PAGES_ON_HEAP = 1024;

    private final Map<Long, Page> pages = new LinkedHashMap<>(4, 0.75f, true);
    private @Nullable Page latest;
    private @Nullable RandomAccessFile file;
    private @Nullable File leftOver;
    private long pagesInFile;

    private static final class Page {
        final ByteBuffer bytes = ByteBuffer.allocate(PAGE);
        long number;
        boolean dirty;
    }

    /** The index counts longs, not bytes. */
    long get(long index) {
        return pageAt(index * Long.BYTES).bytes.getLong((int) (index * Long.BYTES % PAGE));
    }

    void set(long index, long value) {
        Page page = pageAt(index * Long.BYTES);
        page.bytes.putLong((int) (index * Long.BYTES % PAGE), value);
        page.dirty = true;
    }

    /** Returns the index after the bytes. */
    long write(long index, byte[] bytes) {
        set(index, bytes.length);
        copy(index + 1, bytes, true);
        return index + 2 + bytes.length / Long.BYTES;
    }

    byte[] read(long index) {
        byte[] bytes = new byte[(int) get(index)];
        copy(index + 1, bytes, false);
        return bytes;
    }

    private void copy(long index, byte[] bytes, boolean in) {
        for (int done = 0; done < bytes.length; ) {
            long address = index * Long.BYTES + done;
            Page page = pageAt(address);
            int offset = (int) (address % PAGE);
            int length = Math.min(PAGE - offset, bytes.length - done);
            if (in) {
                page.bytes.put(offset, bytes, done, length);
                page.dirty = true;
            } else {
                page.bytes.get(offset, bytes, done, length);
            }
            done += length;
        }
    }

    private Page pageAt(long address) {
        long number = address / PAGE;
        Page page = latest != null && latest.number == number ? latest : pages.get(number);
        if (page == null) {
            try {
                page = load(number);
            } catch (IOException failure) {
                throw new UncheckedIOException(
                        "A large transaction could not be coalesced in a temporary file. Make room in java.io.tmpdir.",
                        failure);
            }
        }
        latest = page;
        return page;
    }

    private Page load(long number) throws IOException {
        Page page = pages.size() == PAGES_ON_HEAP ? evict() : new Page();
        page.number = number;
        if (number < pagesInFile) {
            fileAt(number).readFully(page.bytes.array());
        } else {
            Arrays.fill(page.bytes.array(), (byte) 0);
        }
        pages.put(number, page);
        return page;
    }

    /** The page is used again, since it has lived long enough to need a full collection. */
    private Page evict() throws IOException {
        Page oldest = pages.values().iterator().next();
        if (oldest.dirty) {
            fileAt(oldest.number).write(oldest.bytes.array());
            pagesInFile = Math.max(pagesInFile, oldest.number + 1);
            oldest.dirty = false;
        }
        pages.remove(oldest.number);
        latest = null;
        return oldest;
    }

    private RandomAccessFile fileAt(long page) throws IOException {
        if (file == null) {
            File created = Files.createTempFile("observer-coalesce", null).toFile();
            file = new RandomAccessFile(created, "rw");
            // Where an open file can be deleted, not even a crash leaves row data behind.
            leftOver = created.delete() ? null : created;
        }
        file.seek(page * PAGE);
        return file;
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
            if (leftOver != null) {
                Files.deleteIfExists(leftOver.toPath());
            }
        } catch (IOException failure) {
            LogFactory.getLog(ScratchSpace.class).warn("Could not remove a temporary file.", failure);
        }
    }
}
