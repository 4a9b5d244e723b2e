package dev.observer.benchmark;

import dev.observer.DatabaseObserver;
import dev.observer.autoconfigure.ObserverAutoConfiguration;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.core.ConfigurableObjectInputStream;
import org.springframework.util.SerializationUtils;

/**
 * Another build of the starter, whose two jars are in the folder that {@code -Dbaseline} names. It runs in this JVM, in
 * a class loader with its own copy of the benchmark and the libraries.
 */
final class Baseline {

    private static final String FOLDER = System.getProperty("baseline");
    private static ClassLoader loader;

    private Baseline() {}

    /** The same job on that build. Without one it gives no figures. */
    static Job of(Job job) {
        return url -> FOLDER == null ? new double[0] : run(job, url);
    }

    private static double[] run(Job job, String url) throws Exception {
        ClassLoader own = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(loader());
        try (ObjectInputStream copy = new ConfigurableObjectInputStream(
                new ByteArrayInputStream(SerializationUtils.serialize(job)), loader())) {
            Method run = loader().loadClass(Job.class.getName()).getMethod("run", String.class);
            run.setAccessible(true);
            return (double[]) run.invoke(copy.readObject(), url);
        } finally {
            Thread.currentThread().setContextClassLoader(own);
        }
    }

    private static ClassLoader loader() throws IOException {
        if (loader == null) {
            List<URL> path = new ArrayList<>();
            for (String module : List.of("observer-core", "observer-spring-boot-starter")) {
                path.add(Path.of(FOLDER, module + ".jar").toRealPath().toUri().toURL());
            }
            List<String> present = Stream.of(DatabaseObserver.class, ObserverAutoConfiguration.class)
                    .map(type -> type.getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .getPath())
                    .toList();
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
                URL url = Path.of(entry).toUri().toURL();
                if (!present.contains(url.getPath())) {
                    path.add(url);
                }
            }
            loader = new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        }
        return loader;
    }
}
