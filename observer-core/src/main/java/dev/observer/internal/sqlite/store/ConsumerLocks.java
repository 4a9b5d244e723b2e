package dev.observer.internal.sqlite.store;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.OverlappingFileLockException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Elects the process that runs a consumer, by a lock on a file beside the database. A lease would have to be written. */
final class ConsumerLocks {
    /** Closing any handle on a file gives up the whole process's lock on it, so only one in the JVM may open it. */
    private static final Set<String> OPEN = ConcurrentHashMap.newKeySet();

    private final String path;
    private final String prefix;
    private final Map<String, RandomAccessFile> held = new HashMap<>();

    /** The path is empty for a database in memory, which no other process can reach. */
    ConsumerLocks(String path, String prefix) {
        this.path = path;
        this.prefix = prefix;
    }

    synchronized boolean hold(String consumer) throws SQLException {
        if (path.isEmpty() || held.containsKey(consumer)) {
            return true;
        }
        String name = fileOf(consumer);
        if (!OPEN.add(name)) {
            return false;
        }
        try {
            RandomAccessFile file = new RandomAccessFile(name, "rw");
            held.put(consumer, file);
            if (file.getChannel().tryLock() != null) {
                return true;
            }
        } catch (IOException | OverlappingFileLockException failure) {
            close(consumer);
            throw new SQLException(
                    "Could not lock " + name + ". The database's folder must be writable, and support file locks.",
                    failure);
        }
        close(consumer);
        return false;
    }

    synchronized void release(String consumer) throws SQLException {
        if (held.containsKey(consumer)) {
            close(consumer);
        }
    }

    private void close(String consumer) throws SQLException {
        RandomAccessFile file = held.remove(consumer);
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException failure) {
            throw new SQLException("Could not unlock " + fileOf(consumer), failure);
        } finally {
            OPEN.remove(fileOf(consumer));
        }
    }

    // The hash keeps names apart on a file system that ignores case.
    private String fileOf(String consumer) {
        return path + "-" + prefix + "-" + consumer + "-" + Integer.toHexString(consumer.hashCode()) + ".lock";
    }
}
