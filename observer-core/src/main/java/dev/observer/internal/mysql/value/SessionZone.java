package dev.observer.internal.mysql.value;

import dev.observer.internal.jdbc.Fragment;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/**
 * The time zone in which a session shows a TIMESTAMP. Its offsets are taken from the server, since its name tells too
 * little: it is mostly SYSTEM, and the system's is an abbreviation such as CST, which stands for several zones.
 */
final class SessionZone implements Serializable {

    private static final long serialVersionUID = 1L;

    /** Cuts the range of a TIMESTAMP into spans of six days, and bisects those in which the offset changes. */
    private static final String TRANSITIONS =
            """
            WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 90),
            span (low, high) AS (
              SELECT greatest(i * 524288 - 1, 0), i * 524288 + 524287
              FROM (SELECT CAST(a.i * 91 + b.i AS SIGNED) AS i FROM n a, n b) numbers WHERE i < 8192),
            changing (low, high) AS (
              SELECT low, high FROM span WHERE %1$s <> %2$s
              UNION ALL
              SELECT if(%1$s = %3$s, (low + high) DIV 2, low), if(%1$s = %3$s, high, (low + high) DIV 2)
              FROM changing WHERE high - low > 1)
            SELECT 0, %4$s UNION ALL SELECT high, %2$s FROM changing WHERE high - low = 1""".formatted(offset("low"), offset("high"), offset("(low + high) DIV 2"), offset("0"));

    /** By the epoch second from which each holds. */
    private final NavigableMap<Long, ZoneOffset> offsets = new TreeMap<>();

    SessionZone(Connection connection) throws SQLException {
        Fragment.of(TRANSITIONS, " LIMIT 8193")
                .query(connection, row -> Map.entry(row.getLong(1), ZoneOffset.ofTotalSeconds(row.getInt(2))))
                .forEach(transition -> offsets.put(transition.getKey(), transition.getValue()));
    }

    private static String offset(String second) {
        return "TIMESTAMPDIFF(SECOND, '1970-01-01', FROM_UNIXTIME(%1$s)) - %1$s".formatted(second);
    }

    LocalDateTime shown(OffsetDateTime time) {
        ZoneOffset offset = Objects.requireNonNullElse(offsets.floorEntry(time.toEpochSecond()), offsets.firstEntry())
                .getValue();
        return time.withOffsetSameInstant(offset).toLocalDateTime();
    }
}
