package dev.observer.internal.support;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Starts and ends the library's threads. */
public final class Threads {

    private static final Class<?> VIRTUAL = virtualClass();

    private Threads() {}

    /** Whether the current thread is virtual. Java 17 has no method to ask. */
    public static boolean isVirtual() {
        return VIRTUAL.isInstance(Thread.currentThread());
    }

    private static Class<?> virtualClass() {
        try {
            return Class.forName("java.lang.VirtualThread", false, null);
        } catch (ClassNotFoundException olderJava) {
            return Void.class;
        }
    }

    public static Thread start(String name, Runnable work) {
        Thread thread = create(name, work);
        thread.start();
        return thread;
    }

    /** A daemon, so that it keeps no finished application alive, and without the starter's thread-locals. */
    public static Thread create(String name, Runnable work) {
        Thread thread = new Thread(null, work, name, 0, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(ClassUtils.getDefaultClassLoader());
        return thread;
    }

    /** Waits for a thread that was told to end, and interrupts it if it is still there after the grace time. */
    public static void join(@Nullable Thread thread, Duration grace) {
        if (thread == null || thread.equals(Thread.currentThread())) {
            return;
        }
        try {
            thread.join(Math.max(1, grace.toMillis()));
            thread.interrupt();
            thread.join(1000);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
