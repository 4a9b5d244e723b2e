package dev.observer.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.util.FileSystemUtils;
import org.springframework.util.ObjectUtils;

/** A SQLite file in a temporary folder. */
public final class SqliteDatabase implements TestDatabase {

    private final Path folder;
    private final String options;
    private String durable = "auto";

    public SqliteDatabase() {
        this("journal_mode=WAL");
    }

    public SqliteDatabase(String options) {
        try {
            this.folder = Files.createTempDirectory("observer-test");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        this.options = options;
    }

    /** Has applications keep the log in the file. */
    public SqliteDatabase durable() {
        durable = "always";
        return this;
    }

    @Override
    public TestApp start(Object... settings) {
        return new TestApp(url(), ObjectUtils.addObjectToArray(settings, "observer.sqlite.durable=" + durable, 0));
    }

    public Path file(String name) {
        return folder.resolve(name);
    }

    @Override
    public String url() {
        return "jdbc:sqlite:" + file("app.db") + "?synchronous=OFF&foreign_keys=on&" + options;
    }

    @Override
    public String defaultSchema() {
        return "main";
    }

    @Override
    public void close() {
        FileSystemUtils.deleteRecursively(folder.toFile());
    }
}
