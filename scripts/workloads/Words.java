// SPDX-License-Identifier: GPL-2.0
// Code that is interpreted first, and then compiled twice.
import java.util.TreeMap;

public class Words {
	static void count(TreeMap<String, Integer> seen) {
		for (int i = 0; i < 2000; i++)
			seen.merge(Integer.toString(i * 40503 % 5000), 1, Integer::sum);
	}

	public static void main(String[] args) {
		for (int i = 0; i < 500; i++)
			count(new TreeMap<>());
	}
}
