package dev.observer.support;

import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.TransactionException;

/** The table {@code words}, whose key of text and a number does not sort as Java's strings do, and random writes to it. */
public record Words(int rows) {

    private static final List<String> STARTS =
            List.of("a", "B", "c", "\u00c4", "Z", "\u00e9", "_", "\u00df", "E", " s");

    public void create(TestApp app, TestDatabase database) {
        app.execute(
                "CREATE TABLE words (word " + database.collatedTextType()
                        + " NOT NULL, part INTEGER NOT NULL, n INTEGER, PRIMARY KEY (word, part))",
                IntStream.range(0, rows)
                        .mapToObj(i -> "('" + word(i / 2) + "', " + i % 2 + ", " + i + ")")
                        .collect(Collectors.joining(", ", "INSERT INTO words VALUES ", "")));
    }

    /** One transaction, which does nothing if it meets a key that is taken or another writer. */
    public void write(TestApp app, Random random) {
        try {
            app.transaction().executeWithoutResult(status -> {
                for (int left = 1 + random.nextInt(3); left > 0; left--) {
                    change(app.jdbc(), random);
                }
            });
        } catch (DataAccessException | TransactionException refused) {
            // The next may succeed.
        }
    }

    private void change(JdbcTemplate jdbc, Random random) {
        String word = word(random.nextInt(rows / 2));
        int part = random.nextInt(3);
        String other = word(random.nextInt(rows / 2));
        switch (random.nextInt(6)) {
            case 0 ->
                jdbc.update("INSERT INTO words VALUES (?, ?, ?)", word, random.nextInt(9), random.nextInt(1_000_000));
            case 1 -> jdbc.update("DELETE FROM words WHERE word = ? AND part = ?", word, part);
            case 2 ->
                jdbc.update(
                        "UPDATE words SET word = ?, part = ? WHERE word = ? AND part = ?",
                        other,
                        random.nextInt(9),
                        word,
                        part);
            case 3 ->
                jdbc.update(
                        "UPDATE words SET word = ? WHERE word = ? AND part = ?",
                        word.toUpperCase(Locale.ROOT),
                        word,
                        part);
            default -> jdbc.update("UPDATE words SET n = n + 1 WHERE word = ?", word);
        }
    }

    private static String word(int number) {
        return STARTS.get(number % STARTS.size()) + "x" + number;
    }
}
