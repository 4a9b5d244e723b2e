package compatibility.shop;

import dev.observer.CatchUp;
import dev.observer.DatabaseObserver;
import dev.observer.DurableConsumers;
import dev.observer.Position;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.Outbox;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** What the shop can be told to do, and be asked. A command is a verb and its arguments, with tabs between them. */
@Component
record Commands(
        DatabaseObserver observer,
        DurableConsumers consumers,
        Outbox outbox,
        Inbox inbox,
        Writer writer,
        Listeners listeners) {

    String run(String line) {
        String[] words = line.split("\t", -1);
        switch (words[0]) {
            case "sql" -> writer.execute(words[1]);
            case "refuse" -> listeners.refuse(words[1]);
            case "publish" -> outbox.publish(new Note(words[1]));
            case "publish-latest" -> outbox.publishLatest(words[1], new Note(words[2]));
            case "retry" -> consumers.retry(words[1]);
            case "resnapshot" -> consumers.resnapshot(words[1]);
            default -> {
                return String.valueOf(answer(words));
            }
        }
        return "done";
    }

    private Object answer(String[] words) {
        return switch (words[0]) {
            case "await-delivery" -> observer.awaitDelivery(Duration.ofSeconds(50));
            case "latest" -> outbox.latest(words[1], Note.class).map(Note::text).orElse("none");
            case "accept" -> inbox.accept(words[1], new Note(words[2]));
            case "retry-inbox" -> inbox.retry(words[1]);
            case "receipt" ->
                inbox.find(words[1]).map(it -> it.state() + " " + it.error()).orElse("none");
            case "failed-inbox" ->
                inbox.failed().stream()
                        .map(it -> it.key() + " " + it.type() + " " + it.attempts())
                        .toList();
            case "letters" ->
                consumers.deadLetters(words[1]).stream()
                        .map(it -> it.events().stream().map(Listeners::text).toList() + " " + it.error())
                        .toList();
            case "states" ->
                consumers.list().stream()
                        .map(it -> it.name() + " " + it.state() + (it.deadLetters() == 0 ? "" : " " + it.deadLetters()))
                        .sorted()
                        .collect(Collectors.joining(", "));
            case "lagging" ->
                consumers.list().stream()
                        .filter(it -> it.lag() > 0)
                        .map(DurableConsumers.Status::name)
                        .toList();
            case "since" -> since(Position.parse(words[1]), words[2]);
            default -> throw new IllegalArgumentException("There is no command " + words[0]);
        };
    }

    private String since(Position start, String table) {
        List<String> texts = new ArrayList<>();
        Position position = start;
        CatchUp page;
        do {
            page = observer.changesSince(position, 700, table);
            if (page.tooOld()) {
                return "too old";
            }
            page.events().forEach(event -> texts.add(Listeners.text(event)));
            position = page.position();
        } while (page.hasMore());
        return String.join("\t", texts);
    }
}
