package dev.observer.internal.mysql.binlog;

import dev.observer.internal.dialect.Pairs;
import java.util.Comparator;
import java.util.Map;

/**
 * A place between two transactions of the binary log.
 *
 * @param server whose file it is. On another server only {@code gtids} mean anything
 * @param created when the file was begun, which tells it from a namesake after a reset; 0 if that is not known yet
 * @param gtids the transactions up to here, or empty where the server gives them no ids
 */
public record BinlogPosition(String server, String file, long created, long offset, String gtids) {

    /** What is left after a restore. */
    public static final BinlogPosition NONE = new BinlogPosition("", "", 0, 0, "");

    public static BinlogPosition parse(String text) {
        Map<String, String> parts = Pairs.decode(text);
        return new BinlogPosition(
                parts.getOrDefault("server", ""),
                parts.getOrDefault("file", ""),
                Long.parseLong(parts.getOrDefault("created", "0")),
                Long.parseLong(parts.getOrDefault("offset", "0")),
                parts.getOrDefault("gtids", ""));
    }

    public String text() {
        return Pairs.encode(Map.of(
                "server",
                server,
                "file",
                file,
                "created",
                Long.toString(created),
                "offset",
                Long.toString(offset),
                "gtids",
                gtids));
    }

    public BinlogPosition with(String later) {
        return new BinlogPosition(server, file, created, offset, later);
    }

    /** For a file of the same server. Its number may outgrow six digits. */
    public boolean isReachedAt(String otherFile, long otherOffset) {
        int order = Comparator.comparingInt(String::length)
                .thenComparing(Comparator.naturalOrder())
                .compare(otherFile, file);
        return order > 0 || (order == 0 && otherOffset >= offset);
    }
}
