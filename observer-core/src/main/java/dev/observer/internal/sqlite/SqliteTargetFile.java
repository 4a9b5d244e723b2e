package dev.observer.internal.sqlite;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;

/** Notices that a connection's file was deleted, or another put in its place. In WAL mode SQLite itself does not. */
final class SqliteTargetFile {

    /** The path that SQLite has resolved, and the one in the URL, which may go through a link. */
    private final List<File> paths;

    private final List<Optional<Object>> opened;

    SqliteTargetFile(String resolved, String url) {
        this.paths = List.of(new File(resolved), new File(url.replaceAll("(?i)^jdbc:sqlite:(file:)?|\\?.*", "")));
        this.opened = keys();
    }

    boolean isReplaced() {
        return !keys().equals(opened);
    }

    // No other file can get the key of one that is open.
    private List<Optional<Object>> keys() {
        return paths.stream().map(SqliteTargetFile::key).toList();
    }

    private static Optional<Object> key(File path) {
        try {
            return Optional.ofNullable(Files.readAttributes(path.toPath(), BasicFileAttributes.class)
                    .fileKey());
        } catch (IOException | InvalidPathException noSuchFile) {
            return Optional.empty();
        }
    }
}
