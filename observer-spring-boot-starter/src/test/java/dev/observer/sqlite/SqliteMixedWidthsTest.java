package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.DatabaseTest;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The log is read only as wide as its changes need, which can grow within a transaction. */
class SqliteMixedWidthsTest extends DatabaseTest {

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    @Test
    void hearsEachChangeOnceAndWholeAsTheyGrowWiderAndNarrower() {
        List<Integer> widths = List.of(1, 7, 3, 20, 2, 45);
        for (int width : widths) {
            database.execute("CREATE TABLE w" + width + " (" + list(width, "c") + ")");
        }
        TestApp app = start();
        List<String> statements = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (int width : widths) {
            String row = IntStream.range(0, width)
                    .mapToObj(i -> "c" + i + "=" + i)
                    .collect(Collectors.joining(", ", " {", "}"));
            statements.add("INSERT INTO w" + width + " VALUES (" + list(width, "") + ")");
            statements.add("UPDATE w" + width + " SET c0 = 0");
            statements.add("DELETE FROM w" + width);
            expected.addAll(List.of("INSERT w" + width + row, "UPDATE w" + width + row + row, "DELETE w" + width + row));
        }

        app.transaction().executeWithoutResult(status -> statements.forEach(app.jdbc()::update));
        assertThat(app.heard()).isEqualTo(expected);

        statements.forEach(app.jdbc()::update);
        assertThat(app.heard()).isEqualTo(expected);
    }

    private static String list(int width, String prefix) {
        return IntStream.range(0, width).mapToObj(i -> prefix + i).collect(Collectors.joining(", "));
    }
}
