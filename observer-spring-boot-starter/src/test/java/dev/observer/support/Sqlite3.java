package dev.observer.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** The {@code sqlite3} program, as another writer of a database file. */
public final class Sqlite3 {

    private Sqlite3() {}

    /** Runs the statements, each in a transaction of its own unless they begin one, and returns what they print. */
    public static String run(TestDatabase database, String... statements) {
        String file = ((SqliteDatabase) database).file("app.db").toString();
        try {
            Process process = new ProcessBuilder("sqlite3", "-bail", file)
                    .redirectErrorStream(true)
                    .start();
            try (OutputStream in = process.getOutputStream()) {
                in.write((".timeout 20000\nPRAGMA synchronous = OFF;\n" + String.join(";\n", statements) + ";\n")
                        .getBytes(StandardCharsets.UTF_8));
            }
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            assertThat(process.waitFor()).as(output).isZero();
            return output.strip();
        } catch (IOException | InterruptedException failure) {
            throw new IllegalStateException("Could not run sqlite3. Install it, and put it on the PATH.", failure);
        }
    }
}
