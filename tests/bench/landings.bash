# landings_in IMAGE: 60 addresses for samples to land on, each the instruction after a load.
landings_in() {
    objdump -d --no-show-raw-insn -j .text "$1" |
        awk -F '[:\t ]+' 'after { print "0x" $2 } { after = /\tv?mov[a-z]* +[^,]*\(.*\),/ && !/%r[si]p/ }' |
        awk 'NR % 5 == 0 && ++count <= 60'
}
