// Something for a compiler to spend a few seconds on, in thousands of its functions.
#include <future>
#include <iostream>
#include <map>
#include <random>
#include <regex>

int main(int argc, char **argv)
{
    std::regex word("[a-z]+");
    std::map<std::string, double> weights;
    std::mt19937 random;
    for (int i = 1; i < argc; i++)
        weights[std::regex_replace(argv[i], word, "$&s")] = std::gamma_distribution<>()(random);
    std::cout << std::async([&] { return weights.size(); }).get() << '\n';
}
