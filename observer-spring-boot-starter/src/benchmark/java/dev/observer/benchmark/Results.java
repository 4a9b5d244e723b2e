package dev.observer.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Collects the figures, and writes them to {@code target/benchmark.md} as they come. */
final class Results {
    private static final Path FILE = Path.of("target", "benchmark.md");
    private static final StringBuilder TEXT =
            new StringBuilder("| measure | target | measured | detail |\n|---|---|---|---|\n");

    private Results() {}

    static void atMost(String measure, double target, double measured, String detail) throws IOException {
        add(measure, "≤ " + number(target), number(measured) + (measured <= target ? "" : " (missed)"), detail);
    }

    static void atLeast(String measure, double target, double measured, String detail) throws IOException {
        add(measure, "≥ " + number(target), number(measured) + (measured >= target ? "" : " (missed)"), detail);
    }

    static void add(String measure, String target, String measured, String detail) throws IOException {
        Files.writeString(
                FILE,
                TEXT.append("| ")
                        .append(String.join(" | ", measure, target, measured, detail))
                        .append(" |\n"));
    }

    static String number(double value) {
        return String.format(Locale.ROOT, value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
    }
}
