// Reads statements, each a line of Base64, and answers each with a line: empty, or why Trino cannot parse it.
import io.trino.sql.parser.SqlParser;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Scanner;

public class Judge {
  public static void main(String[] arguments) {
    SqlParser parser = new SqlParser();
    for (Scanner lines = new Scanner(System.in); lines.hasNextLine(); ) {
      try {
        parser.createStatement(new String(Base64.getDecoder().decode(lines.nextLine()), StandardCharsets.UTF_8));
        System.out.println();
      } catch (RuntimeException refusal) {
        System.out.println(refusal.toString().replaceAll("\\R", " "));
      }
    }
  }
}
