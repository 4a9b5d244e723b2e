package compatibility;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The folder that the script has packaged one tree into. */
public record Build(Path folder) {
    public List<Path> jars() {
        return List.of(folder.resolve("observer-core.jar"), folder.resolve("observer-spring-boot-starter.jar"));
    }

    /** The start of the commit's hash, for a released build. */
    public String name() {
        return folder.getFileName().toString().replaceFirst("(.{7}).*", "$1");
    }

    /** The first release had only repositories there. */
    public boolean observesMysql() {
        return !name().equals("edd3ae2");
    }

    /** What its jars were compiled against. */
    List<String> libraries() throws IOException {
        return List.of(Files.readString(folder.resolve("libraries")).strip().split(File.pathSeparator));
    }
}
