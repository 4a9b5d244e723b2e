package dev.observer.internal.actuator;

import static org.springframework.util.StringUtils.hasText;

import dev.observer.DurableConsumers;
import dev.observer.internal.durable.admin.ConsumerAdmin;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.selection.Suggestions;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * The endpoint's operations on one consumer. They take what an operator has typed as text, so that an error can name its cause.
 * Each throws {@link IllegalArgumentException} for what it refuses.
 */
record ConsumerOperations(ConsumerAdmin admin, String name) {

    private static final int PAGE = 20;
    private static final int LARGEST_PAGE = 1000;

    /** The actions, each with the parameter that it takes. */
    private static final SortedMap<String, String> ACTIONS = new TreeMap<>(Map.of(
            "pause",
            "",
            "resume",
            "",
            "skip",
            "",
            "retry",
            "id",
            "discard",
            "id",
            "rewind",
            "from",
            "resnapshot",
            "tables"));

    /** {@code dataSource} is needed only where several have a consumer of this name. */
    static ConsumerOperations find(List<Engine> engines, String name, @Nullable String dataSource) {
        List<Engine> chosen = engines.stream()
                .filter(engine -> !hasText(dataSource) || engine.name().equals(dataSource))
                .toList();
        if (chosen.isEmpty() && hasText(dataSource)) {
            throw new ConsumerAdmin.NotFoundException(
                    "No DataSource \"" + dataSource + "\" is observed, only " + namesOf(engines) + ".");
        }
        List<String> known = new ArrayList<>();
        List<Engine> having = new ArrayList<>();
        for (Engine engine : chosen) {
            List<String> names = engine.durableConsumers().names();
            known.addAll(names);
            if (names.contains(name)) {
                having.add(engine);
            }
        }
        if (having.isEmpty()) {
            throw ConsumerAdmin.NotFoundException.ofConsumer(name, known);
        }
        Assert.isTrue(
                having.size() == 1,
                () -> "The DataSources " + namesOf(having) + " each have a consumer \"" + name
                        + "\". Name one as \"dataSource\".");
        return new ConsumerOperations(having.get(0).durableConsumers(), name);
    }

    private static List<String> namesOf(List<Engine> engines) {
        return engines.stream().map(Engine::name).toList();
    }

    Map<String, @Nullable Object> describe(@Nullable String afterId, @Nullable String limit, boolean showValues) {
        long size = hasText(limit) ? number("limit", limit) : PAGE;
        Assert.isTrue(size >= 1 && size <= LARGEST_PAGE, "\"limit\" must be from 1 to " + LARGEST_PAGE + ".");
        List<DurableConsumers.DeadLetter> letters =
                admin.someDeadLetters(name, hasText(afterId) ? number("afterId", afterId) : 0, (int) size);
        Map<String, @Nullable Object> shown = Descriptions.of(admin.status(name));
        shown.put(
                "failing",
                admin.failing(name)
                        .map(letter -> Descriptions.ofFailing(letter, showValues))
                        .orElse(null));
        shown.put(
                "parked",
                letters.stream()
                        .map(letter -> Descriptions.ofParked(letter, showValues))
                        .toList());
        return shown;
    }

    /** Returns the consumer's status just after the action. */
    Map<String, @Nullable Object> act(
            @Nullable String action, @Nullable String id, @Nullable String from, @Nullable String tables) {
        String verb = Objects.requireNonNullElse(action, "").strip().toLowerCase(Locale.ROOT);
        Assert.isTrue(
                ACTIONS.containsKey(verb),
                () -> "\"action\" must be one of " + ACTIONS.keySet() + "."
                        + Suggestions.didYouMean(verb, List.copyOf(ACTIONS.keySet())));
        requireTaken(verb, "id", id);
        requireTaken(verb, "from", from);
        requireTaken(verb, "tables", tables);
        switch (verb) {
            case "pause" -> admin.pause(name);
            case "resume" -> admin.resume(name);
            case "skip" -> admin.skip(name);
            case "retry" -> retry(id);
            case "discard" -> admin.discard(name, number("id", id));
            case "rewind" -> admin.rewind(name, time(from));
            default -> admin.resnapshot(name, hasText(tables) ? new String[] {tables} : new String[0]);
        }
        return Descriptions.of(admin.status(name));
    }

    private void retry(@Nullable String id) {
        if (hasText(id)) {
            admin.retry(name, number("id", id));
        } else {
            admin.retry(name);
        }
    }

    void remove() {
        admin.remove(name);
    }

    // A JMX console sends an empty text for what is left out.
    private static void requireTaken(String action, String parameter, @Nullable String value) {
        Assert.isTrue(
                !hasText(value) || parameter.equals(ACTIONS.get(action)),
                () -> "Action \"" + action + "\" takes no \"" + parameter + "\".");
    }

    private static long number(String parameter, @Nullable String text) {
        try {
            return Long.parseLong(Objects.requireNonNullElse(text, "").strip());
        } catch (NumberFormatException malformed) {
            throw new IllegalArgumentException("\"" + parameter + "\" must be given as a whole number.", malformed);
        }
    }

    private static Instant time(@Nullable String text) {
        try {
            return OffsetDateTime.parse(Objects.requireNonNullElse(text, "").strip())
                    .toInstant();
        } catch (DateTimeParseException malformed) {
            throw new IllegalArgumentException(
                    "\"from\" must be given as a time with its offset, such as 2026-03-01T09:30:00Z.", malformed);
        }
    }
}
