package dev.observer.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.observer.internal.schema.TableName;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Gives each table a topic of its own. That is {@code prefix.schema.table} if Kafka takes the name and no other table has
 * it, and otherwise the name with a digest. Topics are stored data, so neither spelling may ever change.
 */
final class TopicNames {

    private static final Log LOG = LogFactory.getLog(TopicNames.class);
    private static final Pattern ILLEGAL = Pattern.compile("[^A-Za-z0-9._-]");
    private static final int LONGEST = 249;
    private static final int DIGEST_LENGTH = 8;

    private final String prefix;
    private final Supplier<Collection<String>> brokersTopics;
    private final Supplier<List<TableName>> tables;
    private final Map<TableName, String> chosen = new HashMap<>();

    /** The broker's topics and those that have been chosen since. */
    private final Set<String> taken = new HashSet<>();

    /** The same as Kafka compares them: it refuses a topic that differs from another only in dots and underscores. */
    private final Set<String> takenAlike = new HashSet<>();

    TopicNames(String prefix, Supplier<Collection<String>> brokersTopics, Supplier<List<TableName>> tables) {
        this.prefix = prefix;
        this.brokersTopics = brokersTopics;
        this.tables = tables;
    }

    static String legal(String topic) {
        return ILLEGAL.matcher(topic).replaceAll("_");
    }

    String of(TableName table) {
        return chosen.computeIfAbsent(table, this::choose);
    }

    private String choose(TableName table) {
        if (chosen.isEmpty()) {
            brokersTopics.get().forEach(this::take);
        }
        String plain = plain(table);
        String digested = digested(table);
        String topic = plain;
        if (plain.length() > LONGEST
                || ILLEGAL.matcher(plain).find()
                || taken.contains(digested)
                || isAnothers(table)) {
            LOG.info("The rows of " + table + " go to the topic " + digested + ", since " + plain
                    + " cannot be theirs alone.");
            topic = digested;
        }
        take(topic);
        return topic;
    }

    private boolean isAnothers(TableName table) {
        String plain = plain(table);
        if (!taken.contains(plain) && takenAlike.contains(plain.replace('.', '_'))) {
            return true;
        }
        // Of "a.b".c and a."b.c", the one with the shorter schema keeps the name.
        return table.schema().contains(".")
                && tables.get().stream()
                        .anyMatch(other ->
                                other.schema().length() < table.schema().length()
                                        && plain(other).equals(plain));
    }

    private String plain(TableName table) {
        return prefix + "." + table.schema() + "." + table.table();
    }

    private String digested(TableName table) {
        String name = legal(plain(table));
        String digest = UUID.nameUUIDFromBytes((table.schema() + "\0" + table.table()).getBytes(UTF_8))
                .toString();
        return name.substring(0, Math.min(name.length(), LONGEST - DIGEST_LENGTH - 1)) + "-"
                + digest.substring(0, DIGEST_LENGTH);
    }

    private void take(String topic) {
        taken.add(topic);
        takenAlike.add(topic.replace('.', '_'));
    }
}
