package dev.observer.internal.sqlite.store;

import dev.observer.internal.state.Instance;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.LogFactory;

/** Elects the process that runs a consumer, by a lock on a file beside the database. A lease would have to be written. */
final class ConsumerLocks {
    /** Closing any handle on a file gives up the whole process's lock on it, so only one in the JVM may open it. */
    private static final Set<String> OPEN = ConcurrentHashMap.newKeySet();

    private final Set<String> heldInMemory = new HashSet<>();
    private final String path;
    private final String prefix;
    private final Map<String, RandomAccessFile> held = new HashMap<>();

    /** The path is empty for a database in memory, which no other process can reach. */
    ConsumerLocks(String path, String prefix) {
        this.path = path;
        this.prefix = prefix;
    }

    synchronized boolean hold(String consumer) throws SQLException {
        if (path.isEmpty()) {
            heldInMemory.add(consumer);
        }
        if (path.isEmpty() || held.containsKey(consumer)) {
            return true;
        }
        String name = fileOf(consumer);
        synchronized (OPEN) {
            if (!OPEN.add(name)) {
                return false;
            }
        }
        try {
            RandomAccessFile file = new RandomAccessFile(name, "rw");
            held.put(consumer, file);
            if (file.getChannel().tryLock() != null) {
                sign(file);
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

    /** The lock holds without it, as on a full disk. */
    private static void sign(RandomAccessFile file) {
        try {
            file.setLength(0);
            file.write(Instance.name().getBytes(StandardCharsets.UTF_8));
        } catch (IOException failure) {
            LogFactory.getLog(ConsumerLocks.class)
                    .debug("Could not write this process's name to a lock file.", failure);
        }
    }

    /** The process that has the lock, if any has. */
    synchronized Optional<String> holder(String consumer) throws SQLException {
        File lock = new File(fileOf(consumer));
        synchronized (OPEN) {
            if (heldInMemory.contains(consumer) || OPEN.contains(fileOf(consumer))) {
                return Optional.of(Instance.name());
            }
            if (path.isEmpty() || !lock.exists()) {
                return Optional.empty();
            }
            try (RandomAccessFile file = new RandomAccessFile(lock, "r")) {
                return file.getChannel().tryLock(0, Long.MAX_VALUE, true) != null
                        ? Optional.empty()
                        : Optional.of(signature(file));
            } catch (IOException | OverlappingFileLockException failure) {
                throw new SQLException("Could not look at the lock on " + lock, failure);
            }
        }
    }

    /** An earlier release leaves the file empty, and Windows lets nobody read one that is locked. */
    private static String signature(RandomAccessFile file) {
        try {
            return Objects.requireNonNullElse(file.readLine(), "another process");
        } catch (IOException locked) {
            return "another process";
        }
    }

    synchronized void release(String consumer) throws SQLException {
        heldInMemory.remove(consumer);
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
