package dev.observer.internal.sqlite.store;

import dev.observer.internal.log.HighWaterMark;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Keeps the high-water mark in a file beside the database, where a backup that is put back does not replace it. Every
 * process overwrites it in place, so a checksum tells a torn write.
 */
final class MarkFile {

    private static final Log LOG = LogFactory.getLog(MarkFile.class);
    private static final int LENGTH = 128;

    private final String name;
    private boolean warned;

    /** The path is empty for a database in memory. */
    MarkFile(String path, String prefix) {
        this.name = path.isEmpty() ? "" : path + "-" + prefix + ".mark";
    }

    /** {@link HighWaterMark.Mark#NONE} unless the file has a mark of the database with this identity. */
    HighWaterMark.Mark read(String identity) {
        try {
            String line = name.isEmpty() ? "" : Files.readString(Path.of(name), StandardCharsets.ISO_8859_1);
            String[] fields = line.split(" ", -1);
            if (fields.length > 4) {
                HighWaterMark.Mark mark =
                        new HighWaterMark.Mark(Long.parseLong(fields[1]), Long.parseLong(fields[2]), fields[3]);
                return line.equals(encode(identity, mark)) ? mark : HighWaterMark.Mark.NONE;
            }
        } catch (IOException | NumberFormatException absent) {
            LOG.debug("There is no mark in " + name + ".", absent);
        }
        return HighWaterMark.Mark.NONE;
    }

    void write(String identity, HighWaterMark.Mark mark) {
        if (name.isEmpty()) {
            return;
        }
        try (RandomAccessFile file = new RandomAccessFile(name, "rw")) {
            file.write(encode(identity, mark).getBytes(StandardCharsets.ISO_8859_1));
        } catch (IOException failure) {
            if (!warned) {
                LOG.warn("Could not write " + name
                        + ", so a backup that is put back while the application is down may go unnoticed. Make the database's folder writable: "
                        + failure);
            }
            warned = true;
        }
    }

    private static String encode(String identity, HighWaterMark.Mark mark) {
        String fields = identity + " " + mark.epoch() + " " + mark.transaction() + " " + mark.fingerprint();
        CRC32 checksum = new CRC32();
        checksum.update(fields.getBytes(StandardCharsets.ISO_8859_1));
        String line = fields + " " + Long.toHexString(checksum.getValue());
        return line + " ".repeat(Math.max(0, LENGTH - 1 - line.length())) + "\n";
    }
}
