package dev.observer.internal.mysql.binlog;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.mysql.value.CharacterSet;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The character set of each of a server's collations, which the log gives by number. */
public final class Collations {

    private final Map<Integer, String> names;
    private final Map<String, Optional<CharacterSet>> charsets = new HashMap<>();

    public Collations(Map<Integer, String> names) {
        this.names = names;
    }

    public static Collations of(Connection connection, Server server) throws SQLException {
        return new Collations(Fragment.of(
                        "SELECT id, character_set_name FROM information_schema.",
                        server.isMariadb() ? "collation_character_set_applicability" : "collations")
                .query(connection, row -> Map.entry(row.getInt(1), row.getString(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, (first, second) -> first)));
    }

    /** Null for bytes. It throws for a character set that cannot be read. */
    @Nullable
    CharacterSet get(int collation) {
        return CharacterSet.BINARY.equals(names.get(collation))
                ? null
                : find(collation).orElseThrow(() -> new IllegalArgumentException("collation " + collation));
    }

    CharacterSet orUtf8(int collation) {
        return find(collation).orElse(CharacterSet.UTF8);
    }

    private Optional<CharacterSet> find(int collation) {
        return charsets.computeIfAbsent(
                names.getOrDefault(collation, ""), name -> Optional.ofNullable(CharacterSet.named(name)));
    }
}
