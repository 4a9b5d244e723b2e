package dev.observer.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A second JVM with the tests' class path. */
public final class Jvm implements AutoCloseable {

    private final Process process;
    private final Path output;

    public Jvm(String heap, Class<?> main, String... arguments) throws IOException {
        this(List.of("-Xmx" + heap, "-XX:+ExitOnOutOfMemoryError"), main, arguments);
    }

    public Jvm(List<String> options, Class<?> main, String... arguments) throws IOException {
        this(System.getProperty("java.class.path"), options, main, arguments);
    }

    /** With none of the jars whose paths have these words. */
    public static Jvm without(String jar, Class<?> main, String... arguments) throws IOException {
        String path = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.contains(jar))
                .collect(Collectors.joining(File.pathSeparator));
        return new Jvm(path, List.of(), main, arguments);
    }

    private Jvm(String classPath, List<String> options, Class<?> main, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-BytecodeVerificationRemote",
                "-cp",
                classPath,
                main.getName()));
        command.addAll(1, options);
        command.addAll(List.of(arguments));
        output = Files.createTempFile("observer-test", ".log");
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
    }

    public String output() throws IOException {
        return Files.readString(output);
    }

    public void assertSucceeds() throws Exception {
        boolean ended = process.waitFor(6, TimeUnit.MINUTES);
        assertThat(ended).as("ends in time, after %s", output()).isTrue();
        assertThat(process.exitValue()).as(output()).isZero();
    }

    /** Ends it as {@code kill -9} does. */
    @Override
    public void close() throws Exception {
        process.destroyForcibly().waitFor();
        Files.deleteIfExists(output);
    }
}
