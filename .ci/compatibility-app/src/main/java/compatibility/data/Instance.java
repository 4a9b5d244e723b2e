package compatibility.data;

import compatibility.Build;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;

/** A process that runs the shop on one build. */
final class Instance {
    /** @param identity an event's position and id, or a message's id */
    record Heard(String text, String identity) {}

    private final String name;
    private final Path log;
    private final Path heard;
    private final Process process;
    private final BufferedWriter commands;
    private final BufferedReader answers;

    Instance(String name, Build build, Path folder, List<String> properties) throws IOException {
        this.name = name;
        this.log = folder.resolve(name + ".log");
        this.heard = Files.createFile(folder.resolve(name + ".heard"));
        String jars = build.jars().stream().map(jar -> jar + File.pathSeparator).collect(Collectors.joining());
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx256m",
                "-cp",
                jars + System.getProperty("java.class.path"),
                "compatibility.shop.Shop",
                "--shop.name=" + name,
                "--shop.heard=" + heard));
        properties.forEach(property -> command.add("--" + property));
        this.process = new ProcessBuilder(command).redirectError(log.toFile()).start();
        this.commands = process.outputWriter(StandardCharsets.UTF_8);
        this.answers = process.inputReader(StandardCharsets.UTF_8);
    }

    String name() {
        return name;
    }

    /** Has it run one of the shop's commands, and returns the answer. */
    String ask(String... words) throws Exception {
        commands.write(String.join("\t", words) + "\n");
        commands.flush();
        FutureTask<String> reading = new FutureTask<>(answers::readLine);
        new Thread(reading).start();
        try {
            String answer = reading.get(Expect.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            if (answer == null) {
                throw new AssertionError(name + " ended at " + List.of(words) + ". Its log ends:\n" + endOfLog());
            }
            return answer;
        } catch (TimeoutException late) {
            throw new AssertionError(
                    name + " does not answer " + List.of(words) + ". Its log ends:\n" + endOfLog(), late);
        }
    }

    void expect(String answer, String... words) throws Exception {
        Expect.equal(name + " " + List.of(words), answer, ask(words));
    }

    void await(String answer, String... words) throws Exception {
        Expect.eventually(name + " " + List.of(words), answer, () -> ask(words));
    }

    List<Heard> heard(String listener) throws IOException {
        String all = Files.readString(heard);
        // The last line may be half written.
        return all.substring(0, all.lastIndexOf('\n') + 1)
                .lines()
                .map(line -> line.split("\t"))
                .filter(fields -> fields[0].equals(listener))
                .map(fields -> new Heard(fields[1], fields[2]))
                .toList();
    }

    List<String> texts(String listener) throws IOException {
        return heard(listener).stream().map(Heard::text).toList();
    }

    /** The errors in its log, but for those that the shop asks for by parking an event or causing a gap in the notes. */
    private List<String> errors() throws IOException {
        return Files.readAllLines(log).stream()
                .filter(line -> line.matches("[\\d:.]+ ERROR .*") && !line.matches(".*\"(picky|picky-mail|paused)\".*"))
                .toList();
    }

    /** Shuts it down in good order. */
    void stop() throws Exception {
        commands.close();
        Expect.equal(name + " has stopped", true, process.waitFor(Expect.TIMEOUT.toSeconds(), TimeUnit.SECONDS));
        Expect.equal(name + "'s exit status", 0, process.exitValue());
        Expect.equal("the errors in " + name + "'s log", List.of(), errors());
    }

    /** Waits until it has ended with an error that has these words, and without having called a listener. */
    void expectFailedStart(String words) throws Exception {
        // One that does start then stops in good order.
        commands.close();
        Expect.equal(name + " has stopped", true, process.waitFor(Expect.TIMEOUT.toSeconds(), TimeUnit.SECONDS));
        Expect.equal(name + "'s exit status", 1, process.exitValue());
        Expect.equal(
                name + "'s log has \"" + words + "\"",
                true,
                Files.readString(log).contains(words));
        Expect.equal("what " + name + " has heard", "", Files.readString(heard));
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    private String endOfLog() throws IOException {
        List<String> lines = Files.readAllLines(log).stream()
                .filter(line -> !line.startsWith("\t"))
                .toList();
        return String.join("\n", lines.subList(Math.max(0, lines.size() - 15), lines.size()));
    }
}
