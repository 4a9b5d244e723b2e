package dev.observer.fault;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.TestApp;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;

/** Judges what became of the messages, by the table of those that committed. Nobody may write meanwhile. */
final class MessageOracle {
    static final String MAIL = "mail";
    static final String PARALLEL = "parallel-mail";
    static final String INBOX = "inbox";

    private final Supplier<TestApp> app;
    private final Mailbox live = new Mailbox();
    private final List<Durable> durables;

    /** The tokens that earlier checks have accounted for. */
    private final Set<String> judged = new HashSet<>();

    private final List<String> wrongs = new ArrayList<>();
    private Map<String, Row> sent = Map.of();
    private boolean liveWasDown;

    private record Durable(String name, Journal journal, Mailbox mailbox) {}

    private record Row(String token, int topic, int number, String payment, int accepted) {}

    MessageOracle(Supplier<TestApp> app, JdbcTemplate outside) {
        this.app = app;
        this.durables = Stream.of(MAIL, PARALLEL)
                .map(name -> new Durable(name, new Journal(name, () -> outside), new Mailbox()))
                .toList();
    }

    Mailbox live() {
        return live;
    }

    /** A live listener is promised nothing of the time when its instance is down. */
    void excuseLive() {
        liveWasDown = true;
    }

    /** For the run's report. */
    String counts() {
        return sent.size() + " transactions with messages, "
                + sent.values().stream().filter(row -> row.accepted() == 0).count() + " duplicates, "
                + new HashSet<>(durables.get(0).mailbox().tokens(Mailbox.REJECTED)).size() + " rejected and retried";
    }

    void check(Cause cause) {
        Waits.until(() -> assertThat(wrongs(cause)).as("the messages").isEmpty());
        judged.addAll(sent.keySet());
        heard(live).forEach(judged::add);
        liveWasDown = false;
        for (Durable durable : durables) {
            heard(durable.mailbox()).forEach(judged::add);
            durable.journal().deleteReplayed();
        }
    }

    /** What is wrong at this moment. */
    List<String> wrongs(Cause cause) {
        wrongs.clear();
        sent = new LinkedHashMap<>();
        app.get()
                .jdbc()
                .query(
                        "SELECT token, topic, n, payment, accepted FROM sent ORDER BY n",
                        (row, i) -> new Row(
                                row.getString(1), row.getInt(2), row.getInt(3), row.getString(4), row.getInt(5)))
                .forEach(row -> sent.put(row.token(), row));
        for (Durable durable : durables) {
            durable.journal().replay(durable.mailbox()::add);
            judgeDurable(durable.name(), durable.mailbox(), cause);
        }
        judgeLive(cause);
        judgeInbox(cause);
        return List.copyOf(wrongs);
    }

    private void judgeDurable(String name, Mailbox durable, Cause cause) {
        List<String> posts = durable.tokens(Mailbox.POST);
        Set<String> rejected = new HashSet<>(durable.tokens(Mailbox.REJECTED));
        none(name + " has lost", without(sent.keySet(), posts));
        none(name + " was sent what did not commit", uncommitted(durable, cause));
        // Anything may be repeated, and a dead letter loses its place.
        none(name + " was sent out of order", late(without(posts, rejected).distinct()));
        none(name + " lacks the newest value", without(newest(sent.keySet().stream()), durable.tokens(Mailbox.LATEST)));
    }

    private void judgeLive(Cause cause) {
        List<String> fresh = without(sent.keySet(), judged).toList();
        List<String> posts = live.tokens(Mailbox.POST);
        List<String> latest = live.tokens(Mailbox.LATEST);
        if (!cause.mayAlarm(Oracle.LIVE)) {
            none("live has lost", without(fresh, posts));
        }
        none("live was sent what did not commit", uncommitted(live, cause));
        none("live was sent twice", repeated(posts));
        none("live was sent out of order", late(posts.stream()));
        none("live was sent an older value after a newer", late(without(latest, judged)));
        if (!liveWasDown) {
            none("live lacks the newest value", without(newest(fresh.stream()), newest(latest.stream())));
        }
    }

    private void judgeInbox(Cause cause) {
        List<String> credited = app.get().jdbc().queryForList("SELECT token FROM credited", String.class);
        List<String> accepted = sent.values().stream()
                .filter(row -> row.accepted() > 0)
                .map(Row::token)
                .toList();
        none("the inbox has lost", without(accepted, credited));
        none("the inbox took effect twice", repeated(credited));
        none("the inbox handled what it had not accepted", without(credited, accepted));
        Map<String, Integer> times =
                sent.values().stream().collect(groupingBy(Row::payment, summingInt(Row::accepted)));
        List<String> payments = without(sent.keySet(), judged)
                .map(token -> sent.get(token).payment())
                .toList();
        none("the inbox took for a duplicate", payments.stream().filter(payment -> times.get(payment) == 0));
        if (!cause.equals(Cause.PRUNING)) {
            none("the inbox accepted twice", payments.stream().filter(payment -> times.get(payment) > 1));
        }
    }

    /** A restore takes commits back, but is no excuse for what was rolled back. */
    private Stream<String> uncommitted(Mailbox mailbox, Cause cause) {
        return heard(mailbox)
                .filter(token -> token.startsWith(MessageWorkload.UNDONE)
                        || !(sent.containsKey(token) || judged.contains(token) || cause.isRestore()));
    }

    /** Those that follow a later one of their topic. */
    private Stream<String> late(Stream<String> tokens) {
        Map<Integer, Integer> highest = new HashMap<>();
        List<String> late = new ArrayList<>();
        for (Row row : tokens.map(sent::get).filter(Objects::nonNull).toList()) {
            if (row.number() < highest.merge(row.topic(), row.number(), Math::max)) {
                late.add(row.token());
            }
        }
        return late.stream();
    }

    /** The last of each topic. */
    private Collection<String> newest(Stream<String> tokens) {
        Map<Integer, String> last = new HashMap<>();
        tokens.map(sent::get).filter(Objects::nonNull).forEach(row -> last.put(row.topic(), row.token()));
        return last.values();
    }

    private static Stream<String> heard(Mailbox mailbox) {
        return Stream.of(Mailbox.POST, Mailbox.LATEST).map(mailbox::tokens).flatMap(List::stream);
    }

    private static Stream<String> repeated(List<String> tokens) {
        Set<String> seen = new HashSet<>();
        return tokens.stream().filter(token -> !seen.add(token));
    }

    private static Stream<String> without(Collection<String> tokens, Collection<String> others) {
        Set<String> excluded = new HashSet<>(others);
        return tokens.stream().filter(token -> !excluded.contains(token));
    }

    private void none(String wrong, Stream<String> tokens) {
        List<String> found = tokens.limit(3)
                .map(token -> Objects.toString(sent.get(token), token))
                .toList();
        if (!found.isEmpty()) {
            wrongs.add(wrong + ": " + found);
        }
    }
}
