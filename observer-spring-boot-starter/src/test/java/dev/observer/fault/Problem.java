package dev.observer.fault;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

/** How listeners misbehave. Each kind lasts while its file exists, so it reaches every JVM. */
enum Problem {
    THROW,
    HANG,
    HANG_LIVE,
    /** The hook fails on {@link Oracle#QUIET_ROW}. */
    POISON,
    /** The listeners of messages give up on one topic at once. */
    REJECT;

    boolean isOn(Path folder) {
        return Files.exists(folder.resolve(name()));
    }

    void during(Path folder, Service.Step step) throws Exception {
        Path file = Files.createFile(folder.resolve(name()));
        try {
            step.run();
        } finally {
            Files.delete(file);
        }
    }

    /** For a listener to call after it has done its work. */
    static void meet(Path folder, boolean live) {
        while (HANG.isOn(folder) || (live && HANG_LIVE.isOn(folder))) {
            LockSupport.parkNanos(10_000_000);
        }
        if (THROW.isOn(folder)) {
            throw new IllegalStateException("a fault");
        }
    }
}
