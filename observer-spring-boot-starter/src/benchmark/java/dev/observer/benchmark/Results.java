package dev.observer.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Collects the figures, and writes them to {@code target/benchmark.md} as they come. */
final class Results {

    private static final Path FILE = Path.of("target", "benchmark.md");
    private static final Map<String, StringBuilder> TABLES = new LinkedHashMap<>();

    private final String heading;

    /** A table. Those with the same heading are one. */
    Results(String... columns) {
        heading = line(Stream.of(columns)) + "|---".repeat(columns.length) + "|\n";
    }

    /** A cell is text or a number. NaN stands for a side that was not run. */
    void add(Object... cells) throws IOException {
        TABLES.computeIfAbsent(heading, StringBuilder::new)
                .append(line(
                        Stream.of(cells).map(cell -> cell instanceof Double value ? number(value) : cell.toString())));
        Files.writeString(FILE, String.join("\n", TABLES.values()));
    }

    private static String line(Stream<String> cells) {
        return cells.collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    static String number(double value) {
        return Double.isNaN(value)
                ? ""
                : String.format(Locale.ROOT, value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
    }
}
