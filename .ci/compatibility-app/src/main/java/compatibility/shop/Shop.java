package compatibility.shop;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** The application that runs on every build. It answers each line of its input with one, and stops at the input's end. */
@SpringBootApplication(proxyBeanMethods = false)
public class Shop {
    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintWriter output = new PrintWriter(System.out, true, StandardCharsets.UTF_8);
        try (ConfigurableApplicationContext context = SpringApplication.run(Shop.class, arguments)) {
            Commands commands = context.getBean(Commands.class);
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                output.println(commands.run(line));
            }
        }
    }
}
