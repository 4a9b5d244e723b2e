package dev.observer.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Finds the keys whose last record in a topic is outdated. A large topic's keys are spread over temporary files by their hash. */
final class OutdatedKeys implements AutoCloseable {

    private static final int RECORDS_IN_MEMORY = 50_000;
    private static final int MOST_FILES = 251;

    private final Map<Integer, KeyFile> files = new HashMap<>();
    private final int shares;
    private final Set<RecordKey> outdated = new LinkedHashSet<>();

    /** Whatever their partition: after a topic has gained partitions, a tombstone in the former one could end the row for a reader. */
    private final Set<String> current = new HashSet<>();

    enum Version {
        OUTDATED,
        CURRENT,
        TOMBSTONE
    }

    record RecordKey(int partition, String text) {}

    OutdatedKeys(long records) {
        shares = (int) Math.min(MOST_FILES, records / RECORDS_IN_MEMORY + 1);
    }

    /** Each partition's records must come in their order. */
    void add(RecordKey key, Version version) {
        if (shares == 1) {
            apply(key, version);
            return;
        }
        try {
            int share = Math.floorMod(key.text().hashCode(), shares);
            KeyFile file = files.get(share);
            if (file == null) {
                file = new KeyFile();
                files.put(share, file);
            }
            file.write(key, version);
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    private void apply(RecordKey key, Version version) {
        switch (version) {
            case OUTDATED -> outdated.add(key);
            case CURRENT -> current.add(key.text());
            case TOMBSTONE -> outdated.remove(key);
        }
    }

    void forEach(Consumer<RecordKey> action) {
        drain(action);
        for (KeyFile file : files.values()) {
            try {
                file.replay();
            } catch (IOException failure) {
                throw failed(failure);
            }
            drain(action);
        }
    }

    private void drain(Consumer<RecordKey> action) {
        outdated.stream().filter(key -> !current.contains(key.text())).forEach(action);
        outdated.clear();
        current.clear();
    }

    private static UncheckedIOException failed(IOException failure) {
        return new UncheckedIOException(
                "Could not keep a topic's keys in " + System.getProperty("java.io.tmpdir"), failure);
    }

    @Override
    public void close() {
        try {
            for (KeyFile file : files.values()) {
                file.channel.close();
            }
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    private final class KeyFile {
        private final FileChannel channel;
        private final DataOutputStream out;
        private long count;

        KeyFile() throws IOException {
            channel = FileChannel.open(Files.createTempFile("observer-keys", null), READ, WRITE, DELETE_ON_CLOSE);
            out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel)));
        }

        void write(RecordKey key, Version version) throws IOException {
            byte[] text = key.text().getBytes(UTF_8);
            out.writeInt(key.partition());
            out.writeInt(text.length);
            out.write(text);
            out.writeUTF(version.name());
            count++;
        }

        void replay() throws IOException {
            out.flush();
            DataInputStream in =
                    new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel.position(0))));
            for (long i = 0; i < count; i++) {
                RecordKey key = new RecordKey(in.readInt(), new String(in.readNBytes(in.readInt()), UTF_8));
                apply(key, Version.valueOf(in.readUTF()));
            }
        }
    }
}
