package dev.observer.benchmark;

import java.util.List;
import java.util.stream.Collectors;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;

/** What one would write by hand on SQLite: triggers that log JSON, and a poller that parses and prunes it. */
final class JsonTriggers {

    private static final List<String> COLUMNS = List.of("id", "customer", "quantity", "price", "note");
    private static final JsonMapper JSON = new JsonMapper();

    private final App app;

    JsonTriggers(App app) {
        this.app = app;
        app.jdbc().execute("CREATE TABLE changes (seq INTEGER PRIMARY KEY, old TEXT, new TEXT)");
        app.jdbc().execute(trigger("INSERT", "NULL", json("NEW")));
        app.jdbc().execute(trigger("UPDATE", json("OLD"), json("NEW")));
    }

    private static String trigger(String operation, String before, String after) {
        return "CREATE TRIGGER on_%1$s AFTER %1$s ON orders BEGIN INSERT INTO changes (old, new) VALUES (%2$s, %3$s); END"
                .formatted(operation, before, after);
    }

    private static String json(String row) {
        return COLUMNS.stream()
                .map(column -> "'" + column + "', " + row + "." + column)
                .collect(Collectors.joining(", ", "json_object(", ")"));
    }

    /** Hears all that is logged. Polling once after many writes is its best case. */
    void poll() {
        app.jdbc().query("SELECT old, new FROM changes ORDER BY seq", row -> {
            String before = row.getString(1);
            Assert.state(before == null || JSON.readTree(before).isObject(), "the old row is unreadable");
            app.counter().hear(JSON.readTree(row.getString(2)).get("id").asLong());
        });
        app.jdbc().update("DELETE FROM changes");
    }
}
