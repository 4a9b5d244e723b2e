package dev.observer.internal.state;

import java.lang.management.ManagementFactory;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;

/** This process, as an operator would look for it. */
public final class Instance {

    private static final Supplier<String> NAME =
            SingletonSupplier.of(() -> ManagementFactory.getRuntimeMXBean().getName());

    private Instance() {}

    /** Such as {@code 4711@shop-1}. */
    public static String name() {
        return NAME.get();
    }
}
