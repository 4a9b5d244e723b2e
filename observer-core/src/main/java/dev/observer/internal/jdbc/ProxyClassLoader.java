package dev.observer.internal.jdbc;

import java.security.ProtectionDomain;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.SmartClassLoader;
import org.springframework.util.ClassUtils;

/**
 * Defines the proxy of a pool whose own class loader cannot see Spring, such as one that a servlet container offers by
 * JNDI. It is public because CGLIB calls it by reflection.
 */
public final class ProxyClassLoader extends ClassLoader implements SmartClassLoader {

    private ProxyClassLoader(@Nullable ClassLoader pools) {
        super(pools);
    }

    /** A loader that sees the pool's class, Spring's and ours. */
    static ClassLoader forPool(Class<?> pool) {
        return seesUs(pool) ? pool.getClassLoader() : new ProxyClassLoader(pool.getClassLoader());
    }

    static boolean seesUs(Class<?> pool) {
        return pool.getClassLoader() != null && ClassUtils.isVisible(SharedPool.class, pool.getClassLoader());
    }

    // The container may have a Spring of its own, so the application's comes first.
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        return Stream.of("org.springframework.", "org.aopalliance.", SharedPool.class.getName())
                        .anyMatch(name::startsWith)
                ? Class.forName(name, false, SharedPool.class.getClassLoader())
                : super.loadClass(name, resolve);
    }

    @Override
    public Class<?> publicDefineClass(String name, byte[] code, @Nullable ProtectionDomain domain) {
        return defineClass(name, code, 0, code.length, domain);
    }
}
