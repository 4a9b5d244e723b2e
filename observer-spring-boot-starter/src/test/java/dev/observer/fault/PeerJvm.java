package dev.observer.fault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.Program;
import dev.observer.support.TestApp;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** An instance with a writer in a JVM of its own. It takes commands by its input, and ends with that. */
final class PeerJvm {
    private static final String DONE = "done";

    private final Process process;
    private final BufferedReader answers;
    private final PrintStream commands;

    /** Returns once it has started, with its writer held. */
    PeerJvm(Path log, long seed, String url, List<String> settings) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-BytecodeVerificationRemote",
                "-cp",
                System.getProperty("java.class.path"),
                PeerJvm.class.getName(),
                String.valueOf(seed),
                url));
        command.addAll(settings);
        process = new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
        answers = process.errorReader(UTF_8);
        commands = new PrintStream(process.getOutputStream(), true, UTF_8);
        awaitAnswer();
    }

    void hold() throws IOException {
        commands.println("hold");
        awaitAnswer();
    }

    void release() throws IOException {
        commands.println("release");
        awaitAnswer();
    }

    private void awaitAnswer() throws IOException {
        List<String> errors = new ArrayList<>();
        while (true) {
            Waits.until(() -> assertThat(answers.ready() || !process.isAlive())
                    .as("the other JVM answers")
                    .isTrue());
            String line = answers.readLine();
            assertThat(line).as("the other JVM has ended with %s", errors).isNotNull();
            if (line.equals(DONE)) {
                return;
            }
            errors.add(line);
        }
    }

    /** Stops all its threads for a while, as a long collection of garbage or a suspended machine does. */
    void freeze(Duration time) throws IOException, InterruptedException {
        Program.run("sh", "-c", "kill -STOP " + process.pid());
        try {
            Thread.sleep(time.toMillis());
        } finally {
            Program.run("sh", "-c", "kill -CONT " + process.pid());
        }
    }

    /** Shuts it down in good order. */
    void stop() throws InterruptedException {
        commands.close();
        assertThat(process.waitFor(Waits.LIMIT.toSeconds(), TimeUnit.SECONDS))
                .as("the other JVM stops")
                .isTrue();
    }

    void kill() throws InterruptedException {
        process.destroyForcibly().waitFor();
    }

    public static void main(String[] arguments) throws Exception {
        List<Object> settings = new ArrayList<>(List.of(arguments).subList(2, arguments.length));
        settings.replaceAll(setting -> setting.equals(WordListeners.class.getName()) ? WordListeners.class : setting);
        settings.addAll(List.of(DurableListeners.class, MessageListeners.class));
        // The log goes to the standard output.
        PrintStream answers = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        try (TestApp app = new TestApp(arguments[1], settings.toArray());
                Writers writers =
                        new Writers(1, Long.parseLong(arguments[0]), random -> Workload.write(app, random, true))) {
            for (String command = "hold"; command != null; command = commands.readLine()) {
                if (command.equals("hold")) {
                    writers.hold();
                } else {
                    writers.release();
                }
                answers.println(DONE);
            }
        }
    }
}
